// Ratings must be close, and the longer the wait, the less close.

#include <algorithm>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

cluster_time window_allows_from(const mode_rules& mode, candidate a, candidate b,
                                const match_ages& ages) {
  const auto [older, younger] = std::minmax(a.ticket->since, b.ticket->since);
  const cluster_time usual = mode.window_rule == window_sides::both ? younger : older;
  return includes_from(*mode.window, std::abs(a.rating() - b.rating()),
                       ages.since(mode.window->by, usual));
}

/// With `either`, a newcomer has no need to wait for their own window.
void add_window_steps(const mode_rules& mode, wait_steps& steps) {
  if (mode.window_rule == window_sides::both) steps.add(*mode.window);
}

void add_window_condition(const mode_rules& mode, condition_list& all) {
  if (!mode.window) return;
  all.push_back(
      {.demand = "The rating window allows a gap of",
       .shows = condition::figure::rating,
       .bound = mode.window,
       .usual = mode.window_rule == window_sides::both ? wait_of::newest : wait_of::oldest,
       .lift = lift_key(&mode_rules::window)});
}

}  // namespace

extern const hard_rule window_rule{
    .name = "window",
    .applies = [](const mode_rules& mode) { return mode.window.has_value(); },
    .add_conditions = add_window_condition,
    .add_steps = add_window_steps,
    .next_change = [](const mode_rules& mode, const entrant& ticket,
                      cluster_time now) { return next_widening(*mode.window, ticket.since, now); },
    .allows_from = window_allows_from,
};

}  // namespace greenroom
