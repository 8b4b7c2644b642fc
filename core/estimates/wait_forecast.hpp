#pragma once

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

/// What tickets of one kind have lately waited. Many ended ones say how the wait goes with the
/// rating, and the latest few how much longer or shorter all waits have become.
class wait_forecast {
public:
  /// `like` holds all that were seen from `seen_from` on.
  wait_forecast(std::vector<const wait_sample*> like, cluster_time seen_from, cluster_time now,
                bool is_by_rating);

  /// The median of what is left to wait. Empty if nothing supports one.
  [[nodiscard]] std::optional<duration> wait_after(duration waited, double rating) const;

private:
  struct band {
    double highest_rating = 0;
    wait_curve waits;
  };

  void add_bands(std::span<const wait_sample* const> by_rating, cluster_time from,
                 cluster_time now);

  std::vector<band> bands_;
  std::optional<double> stretch_;  ///< Of the waits in the bands, to those of the present.
};

}  // namespace greenroom
