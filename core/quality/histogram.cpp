#include "core/quality/histogram.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace greenroom {
namespace {

/// 0 to 10 one by one, then 35 to each power of ten.
constexpr auto bucket_ends = [] {
  std::array<std::uint64_t, 300> ends{};
  std::uint64_t unit = 1;
  for (std::size_t index = 1; index < ends.size(); ++index) {
    const std::uint64_t last = ends[index - 1];
    if (last == 100 * unit) unit *= 10;
    ends[index] = last + unit * (last < 20 * unit ? 1 : last < 50 * unit ? 2 : 5);
  }
  return ends;
}();
static_assert(bucket_ends.back() >= histogram::limit);

}  // namespace

void histogram::add(std::uint64_t value) {
  value = std::min(value, limit);
  const auto bucket =
      static_cast<std::size_t>(std::ranges::lower_bound(bucket_ends, value) - bucket_ends.begin());
  if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
  ++buckets_[bucket];
  ++count_;
  sum_ += value;
  max_ = std::max(max_, value);
}

histogram& histogram::operator+=(const histogram& other) {
  buckets_.resize(std::max(buckets_.size(), other.buckets_.size()));
  for (std::size_t bucket = 0; bucket < other.buckets_.size(); ++bucket) {
    buckets_[bucket] += other.buckets_[bucket];
  }
  count_ += other.count_;
  sum_ += other.sum_;
  max_ = std::max(max_, other.max_);
  return *this;
}

std::uint64_t histogram::at_most(std::uint64_t bound) const {
  std::uint64_t total = 0;
  const std::size_t used = std::min(buckets_.size(), bucket_ends.size());
  for (std::size_t bucket = 0; bucket < used && bucket_ends[bucket] <= bound; ++bucket) {
    total += buckets_[bucket];
  }
  return total;
}

double histogram::mean() const {
  return count_ == 0 ? 0 : static_cast<double>(sum_) / static_cast<double>(count_);
}

double histogram::percentile(double share) const {
  double rank = std::max(1.0, std::ceil(share * static_cast<double>(count_)));
  const std::size_t used = std::min(buckets_.size(), bucket_ends.size());
  for (std::size_t bucket = 0; bucket < used; ++bucket) {
    const auto held = static_cast<double>(buckets_[bucket]);
    if (rank <= held) {
      const auto lowest = static_cast<double>(bucket == 0 ? 0 : bucket_ends[bucket - 1] + 1);
      const auto highest = static_cast<double>(std::min(bucket_ends[bucket], max_));
      return std::round(lowest + (highest - lowest) * rank / held);
    }
    rank -= held;
  }
  return static_cast<double>(max_);
}

}  // namespace greenroom
