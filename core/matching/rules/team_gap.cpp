// The teams' mean ratings are close, and the longer the oldest ticket waits, the less close.

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

cluster_time team_gap_allows_from(const mode_rules& mode, const match_teams& match) {
  return match.within_from(*mode.max_team_gap, mean_rating);
}

}  // namespace

extern const hard_rule team_gap_rule{
    .name = "max_team_gap",
    .phrase = "the gap between the teams' ratings",
    .applies = [](const mode_rules& mode) { return mode.max_team_gap.has_value(); },
    .allows_teams_from = team_gap_allows_from,
    .follows_balancing = true,
};

}  // namespace greenroom
