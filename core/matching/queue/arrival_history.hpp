#pragma once

#include <cstddef>
#include <vector>

#include "messages/time.hpp"

namespace greenroom {

/// The latest arrivals of one pool, from which it estimates who will come next.
class arrival_history {
public:
  /// Times never fall.
  void record(double rating, cluster_time at);

  /// Arrivals a second for each rating point, around `rating`. Zero while there are too few to say.
  [[nodiscard]] double density_at(double rating, cluster_time now) const;

  /// Arrivals a second within `distance` of `rating`.
  [[nodiscard]] double rate_within(double rating, double distance, cluster_time now) const;

  /// When the silence since the last arrival will have lasted too long to be chance.
  [[nodiscard]] cluster_time dried_up_from() const { return dried_up_from_; }

  /// When it will have lasted twice as long. For waits that span many arrivals.
  [[nodiscard]] cluster_time stopped_from() const { return stopped_from_; }

private:
  struct arrival {
    double rating = 0;
    cluster_time at{};
  };

  [[nodiscard]] double seconds_covered(cluster_time now) const;

  std::vector<arrival> ring_;
  std::size_t oldest_ = 0;
  cluster_time dried_up_from_{};
  cluster_time stopped_from_{};
  std::vector<double> ratings_;  ///< Those of the ring, sorted.
};

}  // namespace greenroom
