// Ratings must be close, and the longer the wait, the less close.

#include <algorithm>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

cluster_time window_allows_from(const mode_rules& mode, candidate a, candidate b) {
  const auto [older, younger] = std::minmax(a.ticket->since, b.ticket->since);
  return includes_from(*mode.window, std::abs(a.rating() - b.rating()),
                       mode.window_rule == window_sides::both ? younger : older);
}

}  // namespace

extern const hard_rule window_rule{
    .name = "window",
    .phrase = "the rating window",
    .applies = [](const mode_rules& mode) { return mode.window.has_value(); },
    .allows_from = window_allows_from,
    .next_change = [](const mode_rules& mode, const entrant& ticket,
                      cluster_time now) { return next_widening(*mode.window, ticket.since, now); },
};

}  // namespace greenroom
