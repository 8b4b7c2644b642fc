#include "core/matching/search/premades.hpp"

#include <algorithm>

#include "core/matching/search/patience.hpp"

namespace greenroom {
namespace {

/// The wait that costs as much as the gap, which both sides feel while only one waits.
duration wait_to_avoid(const mode_rules& mode, int gap) {
  constexpr int longest_share_of_timeout = 4;
  return from_seconds(std::min(2 * premade_cost(mode, gap) / mode.wait_worth,
                               to_seconds(mode.timeout / longest_share_of_timeout)));
}

cluster_time gives_in_at(const mode_rules& mode, const entrant& party, int gap) {
  return std::min(party.since + wait_to_avoid(mode, gap), last_call_for(party));
}

}  // namespace

int party_gap_at_once(const mode_rules& mode, const pool& home, const entrant& party,
                      cluster_time now) {
  const auto other_teams = static_cast<int>(mode.teams.size()) - 1;
  const auto is_as_large = [&](const team_rules& team) {
    return team.max == mode.teams[0].max && team.min > 0;
  };
  if (mode.strategy != match_strategy::adaptive || other_teams == 0 ||
      !std::ranges::all_of(mode.teams, is_as_large)) {
    return entrant::any_party_gap;
  }
  for (int gap = 1; gap < std::min(party.size(), entrant::any_party_gap); ++gap) {
    const duration longest = wait_to_avoid(mode, gap);
    const double reach = mode.window ? width_after(*mode.window, longest) : unreachable;
    double per_second = 0;
    for (const auto& [size, arrivals] : home.party_arrivals) {
      if (size <= party.size() - gap) continue;
      per_second += arrivals.rate_within(candidate{party}.rating(), reach, now);
    }
    if (per_second * to_seconds(longest) > other_teams) return gap - 1;
  }
  return entrant::any_party_gap;
}

int party_floor_of(const mode_rules& mode, const entrant& ticket, cluster_time now) {
  int gap = ticket.party_gap_at_once;
  while (gap + 1 < ticket.size() && gives_in_at(mode, ticket, gap + 1) <= now) ++gap;
  return std::max(1, ticket.size() - gap);
}

cluster_time next_party_floor_at(const mode_rules& mode, const entrant& ticket, cluster_time now) {
  const int floor = party_floor_of(mode, ticket, now);
  return floor == 1 ? never : gives_in_at(mode, ticket, ticket.size() - floor + 1);
}

}  // namespace greenroom
