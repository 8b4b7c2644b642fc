#include "core/ratings/portable_math.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace greenroom {
namespace {

// ln 2 in two parts. The first is short enough for its small multiples to be exact.
constexpr double ln2_head = 0x1.62e42feep-1;
constexpr double ln2_tail = 0x1.a39ef35793c76p-33;
constexpr int series_terms = 14;

}  // namespace

double portable_exp(double exponent) {
  constexpr double largest = 300;
  exponent = std::clamp(exponent, -largest, largest);
  const double doublings = std::round(exponent / std::numbers::ln2);
  const double rest = exponent - doublings * ln2_head - doublings * ln2_tail;
  double series = 1;
  for (int term = series_terms; term > 0; --term) series = 1 + series * rest / term;
  return std::ldexp(series, static_cast<int>(doublings));
}

double portable_log(double number) {
  int doublings = 0;
  double rest = std::frexp(number, &doublings);
  if (rest < std::numbers::sqrt2 / 2) {
    rest *= 2;
    --doublings;
  }
  // ln x = 2 atanh((x - 1) / (x + 1)), whose series is short for an x near 1.
  const double ratio = (rest - 1) / (rest + 1);
  double series = 0;
  for (int term = series_terms; term >= 0; --term) {
    series = 1.0 / (2 * term + 1) + series * ratio * ratio;
  }
  return doublings * ln2_head + (2 * ratio * series + doublings * ln2_tail);
}

}  // namespace greenroom
