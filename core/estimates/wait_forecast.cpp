#include "core/estimates/wait_forecast.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace greenroom {
namespace {

using sample_span = std::span<const wait_sample* const>;

constexpr std::size_t ended_in_a_band = 48;
/// When so many in a row have waited this many times the median, what came before counts no more.
constexpr int telling_run = 8;
constexpr int telling_multiple = 3;

wait_curve curve_of(sample_span samples, cluster_time from, cluster_time now) {
  std::vector<seen_wait> waits;
  waits.reserve(samples.size());
  for (const wait_sample* one : samples) {
    const cluster_time first = std::max({from, one->seen_from, one->began});
    const cluster_time last = std::min(one->ended, now);
    if (first <= last) waits.push_back({first - one->began, last - one->began, one->was_matched});
  }
  return wait_curve{waits};
}

cluster_time start_of_the_latest(sample_span like) {
  std::vector<cluster_time> ends;
  for (const wait_sample* one : like) {
    if (one->ended != never) ends.push_back(one->ended);
  }
  if (ends.size() <= wait_forecast::most_ended) return {};
  const auto oldest_kept = ends.begin() + wait_forecast::most_ended - 1;
  std::ranges::nth_element(ends, oldest_kept, std::greater{});
  return *oldest_kept;
}

/// When the tickets began to come that have all waited longer than `usual`, if enough have.
cluster_time start_of_slowdown(std::vector<const wait_sample*>& like, duration usual,
                               cluster_time now) {
  std::ranges::sort(like, std::greater{}, &wait_sample::began);
  cluster_time start{};
  int run = 0;
  for (const wait_sample* one : like) {
    if (std::min(one->ended, now) - one->began > usual) {
      start = one->began;
      ++run;
    } else if (one->was_matched) {
      break;
    }
  }
  return run >= telling_run ? start : cluster_time{};
}

}  // namespace

wait_forecast::wait_forecast(std::vector<const wait_sample*> like, cluster_time seen_from,
                             cluster_time now, std::optional<double> reach) {
  cluster_time from = std::max(seen_from, start_of_the_latest(like));
  if (const std::optional<duration> median = curve_of(like, from, now).median_after({})) {
    from = std::max(from, start_of_slowdown(like, telling_multiple * *median + 1s, now));
  }
  std::erase_if(like, [&](const wait_sample* one) { return one->ended < from; });
  std::ranges::sort(like, {}, &wait_sample::rating);

  lowest_ = HUGE_VAL;
  highest_ = -HUGE_VAL;
  std::size_t ended = 0;
  for (const wait_sample* one : like) {
    ended += one->ended != never ? 1 : 0;
    if (!one->was_matched) continue;
    lowest_ = std::min(lowest_, one->rating - reach.value_or(HUGE_VAL));
    highest_ = std::max(highest_, one->rating + reach.value_or(HUGE_VAL));
  }

  const std::size_t in_each =
      reach ? ended / std::max<std::size_t>(1, ended / ended_in_a_band) : ended;
  std::size_t first = 0;
  for (std::size_t last = 0, in_band = 0; last + 1 < like.size(); ++last) {
    if (like[last]->ended != never) ++in_band;
    const bool is_whole = in_band >= in_each && like[last]->rating < like[last + 1]->rating;
    if (!is_whole || ended - in_band < std::max(in_each, ended_in_a_band)) continue;
    bands_.push_back({like[last]->rating,
                      curve_of(sample_span{like}.subspan(first, last + 1 - first), from, now)});
    first = last + 1;
    ended -= std::exchange(in_band, 0);
  }
  bands_.push_back({HUGE_VAL, curve_of(sample_span{like}.subspan(first), from, now)});
}

std::optional<duration> wait_forecast::wait_after(duration waited, double rating) const {
  if (rating < lowest_ || rating > highest_) return std::nullopt;
  return std::ranges::lower_bound(bands_, rating, {}, &band::highest_rating)
      ->waits.median_after(waited);
}

}  // namespace greenroom
