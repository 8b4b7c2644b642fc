#include "core/matching/search/lineups.hpp"

#include <tuple>

#include "core/invariant.hpp"
#include "core/matching/search/lots.hpp"
#include "core/matching/teams/role_assignment.hpp"
#include "core/matching/teams/team_checks.hpp"
#include "core/matching/tickets/regions.hpp"

namespace greenroom {
namespace {

std::uint64_t draw_for(candidates tickets) {
  std::uint64_t draw = 0;
  for (const candidate& member : tickets) {
    const auto since = static_cast<std::uint64_t>(member.ticket->since.time_since_epoch().count());
    draw += lot_of(number_of(member.ticket->serial), since);
  }
  return draw;
}

/// Shuffles each kind of team: every one changes places with itself or with an earlier like one.
void draw_sides(const seating& seats, std::uint64_t draw, team_split& split) {
  for (std::size_t team = 1; team < split.teams.size(); ++team) {
    absl::InlinedVector<std::size_t, 4> alike;
    for (std::size_t other = 0; other <= team; ++other) {
      if (seats.teams[other].first_alike == seats.teams[team].first_alike) alike.push_back(other);
    }
    const std::size_t drawn = alike[lot_of(team, draw) % alike.size()];
    if (drawn != team) split.teams[team].swap(split.teams[drawn]);
  }
}

}  // namespace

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
  if (!seats.roles.back().empty()) {
    const auto assigned = assign_roles(members, role_seats);
    invariant(assigned.has_value(), "a team's players fit its roles");
    for (std::size_t i = 0; i < taken.size(); ++i) taken[i].role = seats.roles[assigned->roles[i]];
  }
  const std::uint64_t draw = draw_for(members);
  std::ranges::sort(taken, {}, [&](const seat& one) {
    const std::uint64_t of_ticket = lot_of(number_of(one.ticket), draw);
    return std::tuple{of_ticket, one.ticket, lot_of(one.player, of_ticket)};
  });
  return taken;
}

lineup line_up(const match_search& search, team_split split, const std::string& here) {
  const candidate_list tickets = split.tickets();
  draw_sides(search.seats, draw_for(tickets), split);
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
