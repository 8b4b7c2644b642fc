#include "tools/load/time_spread.hpp"

#include <algorithm>
#include <cmath>

namespace greenroom {
namespace {

// Times below this have a bucket each. Each further power of ten has 900, from 100 to 999.
constexpr std::size_t exact_buckets = 1000;
constexpr std::size_t buckets_a_decade = 900;

}  // namespace

void time_spread::add(span taken) {
  auto digits = static_cast<std::size_t>(std::max(taken, span{}).count());
  std::size_t bucket = 0;
  for (; digits >= exact_buckets; bucket += buckets_a_decade) digits = (digits + 9) / 10;
  bucket += digits;
  if (bucket >= counts_.size()) counts_.resize(bucket + 1);
  ++counts_[bucket];
  ++total_;
}

std::optional<time_spread::span> time_spread::at(double share) const {
  const auto rank = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(total_)));
  std::uint64_t passed = 0;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    passed += counts_[bucket];
    if (passed < rank) continue;
    span unit{1};
    for (; bucket >= exact_buckets; bucket -= buckets_a_decade) unit *= 10;
    return static_cast<span::rep>(bucket) * unit;
  }
  return std::nullopt;
}

}  // namespace greenroom
