#include "core/matching/lineups.hpp"

#include "core/invariant.hpp"
#include "core/matching/regions.hpp"
#include "core/matching/teams/role_assignment.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {

lineup line_up(const match_search& search, team_split split, const std::string& here) {
  const std::vector<candidate> tickets = split.tickets();
  lineup made{.region = best_region(search.mode, tickets, here, search.now),
              .attributes = search.rules.agreed(tickets)};
  for (std::size_t i = 0; i < split.teams.size(); ++i) {
    std::vector<candidate>& members = split.teams[i];
    std::ranges::sort(members, {}, [](candidate member) { return member.ticket->serial; });
    const auto assigned = assign_roles(members, search.seats.teams[i].seats);
    invariant(assigned.has_value(), "a team's players fit its roles");

    const team_rules& rules = search.mode.teams[i];
    team_lineup& team = made.teams.emplace_back(team_lineup{.name = rules.name});
    if (split.with_bots) team.bots = static_cast<std::uint16_t>(bots_for(rules, members));
    for (const candidate& member : members) {
      for (std::size_t player = 0; player < member.ticket->players.size(); ++player) {
        seat taken = seat_in(search.mode, made.region, member, player);
        taken.role = search.seats.roles[assigned->roles[team.seats.size()]];
        team.seats.push_back(std::move(taken));
      }
    }
  }
  return made;
}

}  // namespace greenroom
