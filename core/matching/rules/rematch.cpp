// Opponents do not meet again for a while. In a mode of one team, nor do team-mates.

#include <algorithm>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

cluster_time lapses_at(const mode_rules& mode, const entrant& ticket) {
  return mode.rematch_lapses_after ? ticket.since + *mode.rematch_lapses_after : never;
}

/// To have met in `excused` keeps nobody from coming back to it.
cluster_time rematch_allowed_from(const mode_rules& mode, candidate a, candidate b,
                                  match_id excused) {
  cluster_time from = always;
  for (const meeting& ours : a.ticket->details().met) {
    if (ours.match == excused) continue;
    for (const meeting& theirs : b.ticket->details().met) {
      if (ours.match == theirs.match && (ours.team != theirs.team || mode.teams.size() == 1)) {
        from = std::max(from, std::min(ours.at, theirs.at) + mode.avoid_rematch);
      }
    }
  }
  return std::min(from, std::max(lapses_at(mode, *a.ticket), lapses_at(mode, *b.ticket)));
}

cluster_time next_rematch_change(const mode_rules& mode, const entrant& ticket, cluster_time now) {
  const bool will_lapse = !ticket.details().met.empty() && lapses_at(mode, ticket) > now;
  cluster_time next = will_lapse ? lapses_at(mode, ticket) : never;
  for (const meeting& met : ticket.details().met) {
    if (met.at + mode.avoid_rematch > now) next = std::min(next, met.at + mode.avoid_rematch);
  }
  return next;
}

void add_rematch_condition(const mode_rules& mode, condition_list& all) {
  if (mode.avoid_rematch == 0ms) return;
  all.push_back(
      {.demand = "Players who have met do not meet again for " + in_words(mode.avoid_rematch),
       .lift = lift_key(&mode_rules::avoid_rematch)});
}

}  // namespace

extern const hard_rule rematch_rule{
    .name = "avoid_rematch",
    .applies = [](const mode_rules& mode) { return mode.avoid_rematch > 0ms; },
    .add_conditions = add_rematch_condition,
    .next_change = next_rematch_change,
    .allows_from = [](const mode_rules& mode, candidate a, candidate b,
                      const match_ages& /*ages*/) { return rematch_allowed_from(mode, a, b, {}); },
    .allows_in_match_from = rematch_allowed_from,
    .reads_only_extras = true,
};

}  // namespace greenroom
