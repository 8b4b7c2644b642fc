#include "core/matching/arrival_history.hpp"

#include <algorithm>

namespace greenroom {
namespace {

constexpr std::size_t arrivals_kept = 256;
/// A density comes from the stretch of ratings that holds this many arrivals, so it suits any
/// scale.
constexpr std::ptrdiff_t density_neighbours = 16;
/// Ratings are often whole numbers, and many can be equal.
constexpr double narrowest_stretch = 1;
/// Tickets of one batch have one time.
constexpr duration shortest_cover = 10ms;
/// Chance brings a silence of this many mean intervals once in 3,000 arrivals.
constexpr int telling_intervals = 8;
constexpr duration shortest_telling_silence = 500ms;

}  // namespace

void arrival_history::record(double rating, cluster_time at) {
  if (ring_.size() < arrivals_kept) {
    ring_.push_back({rating, at});
  } else {
    ratings_.erase(std::ranges::lower_bound(ratings_, ring_[oldest_].rating));
    ring_[oldest_] = {rating, at};
    oldest_ = (oldest_ + 1) % arrivals_kept;
  }
  ratings_.insert(std::ranges::lower_bound(ratings_, rating), rating);
  latest_ = at;
}

double arrival_history::seconds_covered(cluster_time now) const {
  return to_seconds(std::max(now - ring_[oldest_].at, shortest_cover));
}

double arrival_history::density_at(double rating, cluster_time now) const {
  if (std::ssize(ratings_) < density_neighbours) return 0;
  auto above = std::ranges::lower_bound(ratings_, rating);
  auto below = above;
  double distance = 0;
  while (above - below < density_neighbours) {
    const bool upwards = below == ratings_.begin() ||
                         (above != ratings_.end() && *above - rating < rating - *(below - 1));
    distance = upwards ? *above++ - rating : rating - *--below;
  }
  // The farthest neighbour only marks the edge; counting it would bias the estimate upwards.
  return (density_neighbours - 1) / (2 * distance + narrowest_stretch) / seconds_covered(now);
}

double arrival_history::rate_within(double rating, double distance, cluster_time now) const {
  const auto count = std::ranges::upper_bound(ratings_, rating + distance) -
                     std::ranges::lower_bound(ratings_, rating - distance);
  // The first of them only starts the clock.
  return count < 2 ? 0 : static_cast<double>(count - 1) / seconds_covered(now);
}

cluster_time arrival_history::dried_up_from() const {
  if (ring_.empty()) return latest_;
  const duration silence = (latest_ - ring_[oldest_].at) * telling_intervals / std::ssize(ring_);
  return latest_ + std::max(silence, shortest_telling_silence);
}

}  // namespace greenroom
