#pragma once

#include <cstdint>
#include <vector>

#include "messages/fields.hpp"

namespace greenroom {

/// Counts whole numbers in buckets that are at most a tenth as wide as what they hold. Buckets end
/// at round numbers, 1, 2, 3 and 5 times each power of ten among them.
class histogram {
public:
  /// Larger values count as this.
  static constexpr std::uint64_t limit = 1'000'000'000;

  void add(std::uint64_t value);
  histogram& operator+=(const histogram& other);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t sum() const { return sum_; }
  [[nodiscard]] std::uint64_t max() const { return max_; }

  /// How many values are at most `bound`. Exact where a bucket ends there, and otherwise too few.
  [[nodiscard]] std::uint64_t at_most(std::uint64_t bound) const;

  /// Both are zero while nothing is counted. `share` is from 0 to 1.
  [[nodiscard]] double mean() const;
  [[nodiscard]] double percentile(double share) const;

  bool operator==(const histogram&) const = default;
  GREENROOM_FIELDS(count_, sum_, max_, buckets_)

private:
  std::uint64_t count_ = 0;
  std::uint64_t sum_ = 0;
  std::uint64_t max_ = 0;
  std::vector<std::uint64_t> buckets_;  ///< Up to the highest in use.
};

}  // namespace greenroom
