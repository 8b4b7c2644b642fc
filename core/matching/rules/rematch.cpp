// Opponents do not meet again for a while. In a mode of one team, nor do team-mates.

#include "core/matching/rules/rematch.hpp"

#include "core/matching/rules/rule.hpp"

namespace greenroom {

cluster_time rematch_allowed_from(const mode_rules& mode, candidate a, candidate b,
                                  match_id excused) {
  cluster_time from = always;
  for (const meeting& ours : a.ticket->details().met) {
    if (ours.match == excused) continue;
    for (const meeting& theirs : b.ticket->details().met) {
      if (ours.match == theirs.match && (ours.team != theirs.team || mode.teams.size() == 1)) {
        from = std::max(from, ours.at + mode.avoid_rematch);
      }
    }
  }
  return from;
}

const hard_rule rematch_rule{
    .name = "avoid_rematch",
    .phrase = "rematch avoidance",
    .applies = [](const mode_rules& mode) { return mode.avoid_rematch > 0ms; },
    .allows_from = [](const mode_rules& mode, candidate a,
                      candidate b) { return rematch_allowed_from(mode, a, b, {}); },
};

}  // namespace greenroom
