#pragma once

#include <optional>
#include <span>
#include <vector>

#include "messages/time.hpp"

namespace greenroom {

/// The stretch of one ticket's wait that was seen.
struct seen_wait {
  duration from{};
  duration until{};
  bool was_matched = false;  ///< Otherwise it still waits, gave up or timed out.
};

/// How the chance of a match goes with the wait, by the Nelson-Aalen estimator. Each match counts
/// against all who were seen to wait as long, so those who still wait count too.
class wait_curve {
public:
  /// With fewer matches than this to go by, there is no estimate.
  static constexpr int least_matches = 5;

  explicit wait_curve(std::span<const seen_wait> waits);

  /// How much longer it takes until half of those who have `waited` so long are matched. Empty if
  /// that was not seen to happen.
  [[nodiscard]] std::optional<duration> median_after(duration waited) const;

private:
  struct step {
    duration at{};
    double hazard = 0;  ///< Summed up to this match.
  };

  std::vector<step> steps_;
};

}  // namespace greenroom
