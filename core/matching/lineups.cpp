#include "core/matching/lineups.hpp"

#include "core/invariant.hpp"
#include "core/matching/regions.hpp"
#include "core/matching/teams/role_assignment.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {

std::vector<seat> seats_for_team(const mode_rules& mode, const seating& seats,
                                 const std::string& region, std::vector<candidate> members,
                                 std::span<const int> role_seats) {
  std::ranges::sort(members, {}, [](candidate member) { return member.ticket->serial; });
  const auto assigned = assign_roles(members, role_seats);
  invariant(assigned.has_value(), "a team's players fit its roles");

  std::vector<seat> taken;
  taken.reserve(assigned->roles.size());
  for (const candidate& member : members) {
    for (std::size_t player = 0; player < member.ticket->players.size(); ++player) {
      taken.push_back(seat_in(mode, region, member, player));
      taken.back().role = seats.roles[assigned->roles[taken.size() - 1]];
    }
  }
  return taken;
}

lineup line_up(const match_search& search, team_split split, const std::string& here) {
  const std::vector<candidate> tickets = split.tickets();
  lineup made{.region = best_region(search.mode, tickets, here, search.now),
              .attributes = search.rules.agreed(tickets)};
  for (std::size_t i = 0; i < split.teams.size(); ++i) {
    const team_rules& rules = search.mode.teams[i];
    team_lineup& team = made.teams.emplace_back(team_lineup{.name = rules.name});
    if (split.with_bots) team.bots = static_cast<std::uint16_t>(bots_for(rules, split.teams[i]));
    team.seats = seats_for_team(search.mode, search.seats, made.region, std::move(split.teams[i]),
                                search.seats.teams[i].seats);
  }
  return made;
}

}  // namespace greenroom
