#include "core/estimates/wait_forecast.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace greenroom {
namespace {

using sample_span = std::span<const wait_sample* const>;

constexpr std::ptrdiff_t ended_in_all = 512;
constexpr std::ptrdiff_t ended_in_a_band = 48;
/// The present is the time in which so many have ended, but no less than this.
constexpr std::ptrdiff_t ended_in_the_present = 40;
constexpr duration shortest_present = 30s;
/// Added to both waits of a ratio, so that very short ones give none to speak of.
constexpr duration slight_wait = 100ms;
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

cluster_time start_of_the_latest(sample_span like, std::ptrdiff_t count) {
  std::vector<cluster_time> ends;
  for (const wait_sample* one : like) {
    if (one->ended != never) ends.push_back(one->ended);
  }
  if (std::ssize(ends) <= count) return {};
  const auto oldest_kept = ends.begin() + count - 1;
  std::ranges::nth_element(ends, oldest_kept, std::greater{});
  return *oldest_kept;
}

/// While a line grows, newcomers wait longer than those who leave it did. By Little's law, it was
/// as long as their rate times their wait when those came. In strict order the wait would grow as
/// the line has, but a close rating lets many pass, and `scripts/quality` bears out the root.
double growth_of_line(sample_span like, cluster_time from, cluster_time now) {
  constexpr double by_chance = 3;  // Standard deviations.
  double waiting = 0;
  duration waited{};
  for (const wait_sample* one : like) {
    if (one->ended == never) {
      ++waiting;
    } else if (one->ended >= from) {
      waited += std::max(one->ended - one->began, 0ms);
    }
  }
  const double then = to_seconds(waited) / to_seconds(now - from + slight_wait) + 1;
  return waiting > then + by_chance * (std::sqrt(then) + 1) ? std::sqrt(waiting / then) : 1;
}

/// Whether none has been matched for as long as half of the latest took to end.
bool has_fallen_silent(sample_span like, duration usual, cluster_time now) {
  cluster_time first = never;
  cluster_time last{};
  const cluster_time from = start_of_the_latest(like, ended_in_the_present);
  for (const wait_sample* one : like) {
    if (!one->was_matched || one->ended < from) continue;
    first = std::min(first, one->ended);
    last = std::max(last, one->ended);
  }
  return first == never ||
         now - last > std::max({shortest_present, telling_multiple * usual, (last - first) / 2});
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
                             cluster_time now, bool is_by_rating) {
  const cluster_time from = std::max(seen_from, start_of_the_latest(like, ended_in_all));
  std::erase_if(like, [&](const wait_sample* one) { return one->ended < from; });
  const std::optional<duration> usual = curve_of(like, from, now).median_after({});
  if (!usual || has_fallen_silent(like, *usual, now)) return;

  const cluster_time present = std::max(
      {from, std::min(now - shortest_present, start_of_the_latest(like, ended_in_the_present)),
       start_of_slowdown(like, telling_multiple * *usual + 1s, now)});
  const std::optional<duration> lately = curve_of(like, present, now).median_after({});
  if (!lately) return;
  stretch_ = growth_of_line(like, present, now) * to_seconds(*lately + slight_wait) /
             to_seconds(*usual + slight_wait);

  if (!is_by_rating) {
    bands_.push_back({HUGE_VAL, curve_of(like, from, now)});
    return;
  }
  std::ranges::sort(like, {}, &wait_sample::rating);
  add_bands(like, from, now);
}

void wait_forecast::add_bands(sample_span by_rating, cluster_time from, cluster_time now) {
  std::ptrdiff_t left =
      std::ranges::count_if(by_rating, [](const wait_sample* one) { return one->ended != never; });
  const std::ptrdiff_t in_each =
      std::max(ended_in_a_band, left / std::max<std::ptrdiff_t>(1, left / ended_in_a_band));
  std::size_t first = 0;
  std::ptrdiff_t in_band = 0;
  for (std::size_t next = 1; next < by_rating.size(); ++next) {
    const wait_sample& last = *by_rating[next - 1];
    if (last.ended != never) ++in_band;
    if (in_band < in_each || left - in_band < ended_in_a_band ||
        last.rating == by_rating[next]->rating)
      continue;
    bands_.push_back({last.rating, curve_of(by_rating.subspan(first, next - first), from, now)});
    first = next;
    left -= std::exchange(in_band, 0);
  }
  bands_.push_back({HUGE_VAL, curve_of(by_rating.subspan(first), from, now)});
}

std::optional<duration> wait_forecast::wait_after(duration waited, double rating) const {
  if (!stretch_) return std::nullopt;
  const wait_curve& waits =
      std::ranges::lower_bound(bands_, rating, {}, &band::highest_rating)->waits;
  const std::optional<duration> left =
      waits.median_after(from_seconds(to_seconds(waited) / *stretch_));
  return left ? std::optional{from_seconds(to_seconds(*left) * *stretch_)} : std::nullopt;
}

}  // namespace greenroom
