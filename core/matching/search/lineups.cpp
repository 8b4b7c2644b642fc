#include "core/matching/search/lineups.hpp"

#include "core/invariant.hpp"
#include "core/matching/teams/role_assignment.hpp"
#include "core/matching/teams/team_checks.hpp"
#include "core/matching/tickets/regions.hpp"

namespace greenroom {

std::vector<seat> seats_for_team(const mode_rules& mode, const seating& seats,
                                 const std::string& region, candidates team,
                                 std::span<const int> role_seats) {
  team_members members{team.begin(), team.end()};
  std::ranges::sort(members, {}, [](candidate member) { return member.ticket->serial; });
  std::vector<seat> taken;
  taken.reserve(static_cast<std::size_t>(players_in(members)));
  for (const candidate& member : members) {
    for (std::size_t player = 0; player < member.offers().size(); ++player) {
      taken.push_back(seat_in(mode, region, member, player));
    }
  }
  if (seats.roles.back().empty()) return taken;

  const auto assigned = assign_roles(members, role_seats);
  invariant(assigned.has_value(), "a team's players fit its roles");
  for (std::size_t i = 0; i < taken.size(); ++i) taken[i].role = seats.roles[assigned->roles[i]];
  return taken;
}

lineup line_up(const match_search& search, const team_split& split, const std::string& here) {
  const candidate_list tickets = split.tickets();
  lineup made{.region = best_region(search.mode, tickets, here, search.now),
              .attributes = search.rules.agreed(tickets)};
  made.teams.reserve(split.teams.size());
  for (std::size_t i = 0; i < split.teams.size(); ++i) {
    const team_rules& rules = search.mode.teams[i];
    team_lineup& team = made.teams.emplace_back();
    team.name = rules.name;
    if (split.with_bots) team.bots = static_cast<std::uint16_t>(bots_for(rules, split.teams[i]));
    team.seats = seats_for_team(search.mode, search.seats, made.region, split.teams[i],
                                search.seats.teams[i].seats);
  }
  return made;
}

}  // namespace greenroom
