#include "core/estimates/wait_curve.hpp"

#include <catch2/catch.hpp>

namespace greenroom {
namespace {

/// Matches after 1 s, 2 s and so on.
std::vector<seen_wait> matched_up_to(int seconds) {
  std::vector<seen_wait> waits;
  for (int second = 1; second <= seconds; ++second) waits.push_back({0s, second * 1s, true});
  return waits;
}

}  // namespace

TEST_CASE("the estimate is the median of the waits that lasted as long") {
  const wait_curve curve{matched_up_to(101)};
  CHECK(curve.median_after(0s) == 51s);
  CHECK(curve.median_after(61s) == 20s);
  CHECK_FALSE(curve.median_after(99s));
}

TEST_CASE("those who still wait raise the estimate, until there is none") {
  std::vector<seen_wait> waits = matched_up_to(100);
  waits.insert(waits.end(), 51, {0s, 200s});
  CHECK(wait_curve{waits}.median_after(0s) == 76s);
  waits.insert(waits.end(), 100, {0s, 200s});
  CHECK_FALSE(wait_curve{waits}.median_after(0s));
}

TEST_CASE("a wait counts only from when it was first seen") {
  std::vector<seen_wait> waits = matched_up_to(101);
  waits.insert(waits.end(), 1000, {150s, 200s});
  CHECK(wait_curve{waits}.median_after(0s) == 51s);
}

}  // namespace greenroom
