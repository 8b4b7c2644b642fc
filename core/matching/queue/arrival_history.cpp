#include "core/matching/queue/arrival_history.hpp"

#include <algorithm>
#include <cmath>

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

/// As `lower_bound`, without the branches that ratings in no order would have a processor misguess.
std::ptrdiff_t count_below(const std::vector<double>& sorted, double rating) {
  if (sorted.empty()) return 0;
  std::size_t first = 0;
  for (std::size_t length = sorted.size(); length > 1; length -= length / 2) {
    first += sorted[first + length / 2] < rating ? length / 2 : 0;
  }
  return static_cast<std::ptrdiff_t>(first) + (sorted[first] < rating ? 1 : 0);
}

}  // namespace

void arrival_history::record(double rating, cluster_time at) {
  const auto place = ratings_.begin() + count_below(ratings_, rating);
  if (ring_.size() < arrivals_kept) {
    ring_.push_back({rating, at});
    ratings_.insert(place, rating);
  } else {
    const auto gone = ratings_.begin() + count_below(ratings_, ring_[oldest_].rating);
    if (gone < place) {
      *std::move(gone + 1, place, gone) = rating;
    } else {
      std::move_backward(place, gone, gone + 1);
      *place = rating;
    }
    ring_[oldest_] = {rating, at};
    oldest_ = (oldest_ + 1) % arrivals_kept;
  }
  const duration silence = (at - ring_[oldest_].at) * telling_intervals / std::ssize(ring_);
  dried_up_from_ = at + std::max(silence, shortest_telling_silence);
  stopped_from_ = dried_up_from_ + (dried_up_from_ - at);
}

double arrival_history::seconds_covered(cluster_time now) const {
  return to_seconds(std::max(now - ring_[oldest_].at, shortest_cover));
}

double arrival_history::density_at(double rating, cluster_time now) const {
  if (std::ssize(ratings_) < density_neighbours) return 0;
  const std::ptrdiff_t below = count_below(ratings_, rating);
  const auto first = ratings_.begin() + std::max<std::ptrdiff_t>(0, below - density_neighbours);
  const auto last = ratings_.begin() + std::min(below, std::ssize(ratings_) - density_neighbours);
  double distance = HUGE_VAL;
  for (auto lowest = first; lowest <= last; ++lowest) {
    distance =
        std::min(distance, std::max(rating - *lowest, lowest[density_neighbours - 1] - rating));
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

}  // namespace greenroom
