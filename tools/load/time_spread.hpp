#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace greenroom {

/// Times, rounded up to three digits, in memory that does not grow with their number.
class time_spread {
public:
  using span = std::chrono::microseconds;

  void add(span taken);
  /// The time that `share` of all are at or below. Empty if there are none.
  [[nodiscard]] std::optional<span> at(double share) const;

private:
  std::vector<std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

}  // namespace greenroom
