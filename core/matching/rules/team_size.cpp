// A team's least size, or the gap between sizes, gives way in steps. `shapes_for` keeps both.

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

bool has_size_steps(const mode_rules& mode) {
  return (mode.max_size_gap && !mode.max_size_gap->is_fixed()) ||
         std::ranges::any_of(mode.teams,
                             [](const team_rules& team) { return team.empty_seats.has_value(); });
}

void add_size_steps(const mode_rules& mode, wait_steps& steps) {
  if (mode.max_size_gap) steps.add(*mode.max_size_gap, wait_of::oldest);
  const widening* last = nullptr;
  for (const team_rules& team : mode.teams) {
    if (!team.empty_seats || (last != nullptr && *last == *team.empty_seats)) continue;
    last = &*team.empty_seats;
    steps.add(*last, wait_of::oldest);
  }
}

/// An explanation tells of least sizes by the players that a ticket lacks.
void add_size_gap_condition(const mode_rules& mode, condition_list& all) {
  if (!mode.max_size_gap) return;
  all.push_back({.demand = "The teams' sizes may differ by at most",
                 .bound = widening{*mode.max_size_gap},
                 .lift = lift_key(&mode_rules::max_size_gap)});
}

}  // namespace

extern const hard_rule team_size_rule{
    .name = "max_size_gap",
    .applies = has_size_steps,
    .add_conditions = add_size_gap_condition,
    .add_steps = add_size_steps,
    .is_kept_by_the_draft = true,
};

}  // namespace greenroom
