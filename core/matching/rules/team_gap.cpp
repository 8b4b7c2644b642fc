// The teams' mean ratings are close, and the longer the wait, the less close.

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

void judge_team_gap(const mode_rules& mode, team_verdict& verdict) {
  verdict.limit(*mode.max_team_gap, [](team_list teams) { return gap_among(teams, mean_rating); });
}

void add_team_gap_condition(const mode_rules& mode, condition_list& all) {
  if (!mode.max_team_gap) return;
  all.push_back({.demand = "The teams' mean ratings may differ by at most",
                 .shows = condition::figure::rating,
                 .bound = mode.max_team_gap,
                 .lift = lift_key(&mode_rules::max_team_gap)});
}

}  // namespace

extern const hard_rule team_gap_rule{
    .name = "max_team_gap",
    .applies = [](const mode_rules& mode) { return mode.max_team_gap.has_value(); },
    .add_conditions = add_team_gap_condition,
    .add_steps = [](const mode_rules& mode,
                    wait_steps& steps) { add_if_by_newest(*mode.max_team_gap, steps); },
    .judge_teams = judge_team_gap,
    .judges_once = team_progress::balanced,
};

}  // namespace greenroom
