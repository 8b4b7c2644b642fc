// The teams' largest parties differ by at most so many players.

#include <algorithm>

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_party_gap(const mode_rules& mode,
                                                   const ticket_request& request) {
  const auto size = static_cast<int>(request.players.size());
  if (mode.bots) return std::nullopt;
  const double gap = width_after(*mode.max_party_gap, mode.timeout - 1ms);
  for (const team_rules& team : mode.teams) {
    if (team.min == 0 || size <= team.max + gap) continue;
    return validation_error{"players",
                            fmt::format("a team of {} can hold no party within {} of a party of {}",
                                        team.max, gap, size)};
  }
  return std::nullopt;
}

void judge_party_gap(const mode_rules& mode, team_verdict& verdict) {
  verdict.limit(*mode.max_party_gap, [](team_list teams) {
    return gap_among(
        teams, [](candidates team) { return std::ranges::max(team, {}, &candidate::size).size(); });
  });
}

void add_party_gap_condition(const mode_rules& mode, condition_list& all) {
  if (!mode.max_party_gap) return;
  all.push_back({.demand = "The teams' largest parties may differ in size by at most",
                 .bound = widening{*mode.max_party_gap},
                 .lift = lift_key(&mode_rules::max_party_gap)});
}

}  // namespace

extern const hard_rule party_gap_rule{
    .name = "max_party_gap",
    .applies =
        [](const mode_rules& mode) {
          return mode.max_party_gap && seats_of(mode) > std::ssize(mode.teams);
        },
    .add_conditions = add_party_gap_condition,
    .validate = validate_party_gap,
    .add_steps = [](const mode_rules& mode,
                    wait_steps& steps) { add_if_by_newest(*mode.max_party_gap, steps); },
    .judge_teams = judge_party_gap,
};

}  // namespace greenroom
