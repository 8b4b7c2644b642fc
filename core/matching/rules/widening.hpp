#pragma once

#include <algorithm>
#include <cmath>

#include "messages/rules.hpp"
#include "messages/time.hpp"

namespace greenroom {

/// Earlier than every time. As an answer to "from when?", the opposite of `never`.
inline constexpr cluster_time always = cluster_time::min();

[[nodiscard]] inline double width_after_steps(const widening& bound, double steps) {
  return std::min(bound.max, bound.start + bound.step * steps);
}

[[nodiscard]] inline double width_after(const widening& bound, duration waited) {
  return width_after_steps(bound, static_cast<double>(waited / bound.every));
}

/// The most that the bound ever allows.
[[nodiscard]] inline double widest(const widening& bound) {
  return bound.step > 0 ? bound.max : bound.start;
}

/// From when the bound of a ticket that has waited `since` includes `value`.
[[nodiscard]] inline cluster_time includes_from(const widening& bound, double value,
                                                cluster_time since) {
  if (value <= bound.start) return always;
  if (value > widest(bound)) return never;
  // The quotient may be rounded either way, so `width_after_steps` has the last word.
  double steps = std::floor((value - bound.start) / bound.step);
  if (width_after_steps(bound, steps) < value) ++steps;
  constexpr double beyond_any_timeout = 1e15;
  const double wait = steps * static_cast<double>(bound.every.count());
  return wait < beyond_any_timeout ? since + duration{static_cast<duration::rep>(wait)} : never;
}

/// When the bound next grows, or `never`.
[[nodiscard]] inline cluster_time next_widening(const widening& bound, cluster_time since,
                                                cluster_time now) {
  if (width_after(bound, now - since) >= widest(bound)) return never;
  return since + bound.every * ((now - since) / bound.every + 1);
}

}  // namespace greenroom
