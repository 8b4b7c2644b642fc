#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "messages/bounds.hpp"
#include "messages/time.hpp"

namespace greenroom {

/// Earlier than every time. As an answer to "from when?", the opposite of `never`.
inline constexpr cluster_time always = cluster_time::min();

/// When the oldest and the newest of a match's tickets came, of those that are known so far.
struct match_ages {
  cluster_time oldest = never;
  cluster_time newest = always;

  [[nodiscard]] match_ages with(cluster_time since) const {
    return {std::min(oldest, since), std::max(newest, since)};
  }
  /// When the wait began that counts for a bound.
  [[nodiscard]] cluster_time since(wait_of by, cluster_time usual) const {
    if (by == wait_of::usual) return usual;
    return by == wait_of::oldest ? oldest : newest;
  }
  /// The same for a bound on the match as a whole, which usually goes by the oldest.
  [[nodiscard]] cluster_time since(wait_of by) const { return since(by, oldest); }
};

[[nodiscard]] inline double even_width(const widening& bound, double steps) {
  return std::min(bound.max, bound.start + bound.step * steps);
}

[[nodiscard]] inline double widest_even(const widening& bound) {
  return bound.step > 0 ? bound.max : bound.start;
}

[[nodiscard]] inline double width_after(const widening& bound, duration waited) {
  double width = even_width(bound, static_cast<double>(waited / bound.every));
  for (const bound_step& step : bound.steps) {
    if (step.after <= waited) width = std::max(width, step.value);
  }
  return width;
}

/// The most that the bound ever allows. It may be `lifted`.
[[nodiscard]] inline double widest(const widening& bound) {
  return bound.steps.empty() ? widest_even(bound) : bound.steps.back().value;
}

/// From when the bound of a ticket that has waited `since` includes `value`.
[[nodiscard]] inline cluster_time includes_from(const widening& bound, double value,
                                                cluster_time since) {
  // A party's mean is seldom exact, and one that lies on the bound is within it.
  constexpr double rounding = 1e-10;
  value -= rounding;
  if (value <= bound.start) return always;
  const auto step = std::ranges::lower_bound(bound.steps, value, {}, &bound_step::value);
  const cluster_time by_step = step == bound.steps.end() ? never : since + step->after;
  if (value > widest_even(bound)) return by_step;
  // The quotient may be rounded either way, so `even_width` has the last word.
  double steps = std::floor((value - bound.start) / bound.step);
  if (even_width(bound, steps) < value) ++steps;
  constexpr double beyond_any_timeout = 1e15;
  const double wait = steps * static_cast<double>(bound.every.count());
  return wait < beyond_any_timeout
             ? std::min(by_step, since + duration{static_cast<duration::rep>(wait)})
             : by_step;
}

/// When the bound next grows, or `never`.
[[nodiscard]] inline cluster_time next_widening(const widening& bound, cluster_time since,
                                                cluster_time now) {
  const duration waited = now - since;
  const auto step = std::ranges::upper_bound(bound.steps, waited, {}, &bound_step::after);
  const cluster_time by_step = step == bound.steps.end() ? never : since + step->after;
  if (width_after(bound, waited) >= widest_even(bound)) return by_step;
  return std::min(by_step, since + bound.every * (waited / bound.every + 1));
}

/// When a rule lapses, or `never`.
[[nodiscard]] inline cluster_time lapsed_from(const std::optional<lapse>& lapses,
                                              const match_ages& ages) {
  return lapses ? ages.since(lapses->by) + lapses->after : never;
}

}  // namespace greenroom
