#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/estimates/wait_curve.hpp"

namespace greenroom {

/// One ticket's wait, as far as a node has seen it.
struct wait_sample {
  double rating = 0;
  cluster_time began{};  ///< When the rules first let it play.
  cluster_time seen_from{};
  cluster_time ended = never;
  bool was_matched = false;
};

/// What tickets of one kind have lately waited, by rating.
class wait_forecast {
public:
  /// It goes by the latest so many that have ended, and by all that still wait.
  static constexpr std::size_t most_ended = 256;

  /// `like` holds all that were seen from `seen_from` on. `reach` is how far ratings can be from
  /// each other in a match, or empty if they make no difference.
  wait_forecast(std::vector<const wait_sample*> like, cluster_time seen_from, cluster_time now,
                std::optional<double> reach);

  /// The median of what is left to wait. Empty if nothing supports one.
  [[nodiscard]] std::optional<duration> wait_after(duration waited, double rating) const;

private:
  struct band {
    double highest_rating = 0;
    wait_curve waits;
  };

  std::vector<band> bands_;
  double lowest_ = 0;  ///< The ratings between these two were within reach of a match.
  double highest_ = 0;
};

}  // namespace greenroom
