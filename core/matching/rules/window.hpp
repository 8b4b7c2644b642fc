#pragma once

#include <algorithm>
#include <cmath>

#include "core/matching/entrant.hpp"
#include "core/matching/widening.hpp"

namespace greenroom {

/// The mode must have a window. Every search asks this of every pair, so it is inline.
[[nodiscard]] inline cluster_time window_allows_from(const mode_rules& mode, candidate a,
                                                     candidate b) {
  const auto [older, younger] = std::minmax(a.ticket->since, b.ticket->since);
  return includes_from(*mode.window, std::abs(a.rating() - b.rating()),
                       mode.window_rule == window_sides::both ? younger : older);
}

}  // namespace greenroom
