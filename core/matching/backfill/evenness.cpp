#include "core/matching/backfill/evenness.hpp"

#include <algorithm>
#include <tuple>

#include "core/matching/search/lots.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {
namespace {

bool has_allowed_size(match_search& search, const open_match& match, std::size_t index) {
  const mode_rules& mode = search.mode;
  const auto plays_short = [&](std::size_t team) {
    return !mode.fill_required && is_closed(match.teams()[team].members);
  };
  const open_match::team& side = match.teams()[index];
  const int size = match.size_with(index, side.members);
  const bool grows = size > match.size_with(index, candidates{side.members}.first(side.sitting));
  if (!grows || plays_short(index)) return true;
  if (size % mode.teams[index].multiple_of != 0) return false;
  int gap = 0;
  for (std::size_t other = 0; mode.max_size_gap && other < mode.teams.size(); ++other) {
    if (search.seats.teams[other].first_of_size == search.seats.teams[index].first_of_size &&
        !plays_short(other)) {
      gap = std::max(gap, size - match.size_with(other, match.teams()[other].members));
    }
  }
  return gap == 0 ||
         search.reached(includes_from(*mode.max_size_gap, gap,
                                      ages_of(match.everyone()).since(mode.max_size_gap->by)));
}

/// The shares of a team's seats that are taken: by anybody, and by humans. Lower goes first.
std::pair<double, double> fullness(const mode_rules& mode, const open_match& match,
                                   std::size_t index) {
  const candidates members = match.teams()[index].members;
  const double seats = mode.teams[index].max;
  const bool packs_humans = mode.bots && mode.bots->humans_together;
  return {match.size_with(index, members) / seats,
          (packs_humans ? -1 : 1) * players_in(members) / seats};
}

}  // namespace

bool is_even_enough(match_search& search, const open_match& match) {
  const mode_rules& mode = search.mode;
  search.work += std::ssize(match.everyone());
  for (std::size_t index = 0; index < mode.teams.size(); ++index) {
    if (!has_allowed_size(search, match, index)) return false;
  }
  const match_teams filled = match.as_judged();
  return search.reached(
      search.rules.judge(filled, team_progress::balanced, search.now).allowed_from());
}

std::vector<std::size_t> teams_to_join(match_search& search, const open_match& match,
                                       candidate ticket) {
  search.work += std::ssize(match.teams()) + std::ssize(match.everyone());
  const double mean = match.everyone().empty() ? 0 : mean_rating(match.everyone());
  std::vector<std::tuple<std::pair<double, double>, double, std::uint64_t, std::size_t>> ranked;
  for (std::size_t index = 0; index < match.teams().size(); ++index) {
    if (!match.has_seat_for(search, ticket, index)) continue;
    const candidates members = match.teams()[index].members;
    const double lead = members.empty() ? 0 : mean_rating(members) - mean;
    ranked.emplace_back(fullness(search.mode, match, index), lead * (ticket.rating() - mean),
                        lot_of(index, number_of(ticket.ticket->serial)), index);
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> teams;
  teams.reserve(ranked.size());
  for (const auto& [full, tilt, lot, index] : ranked) teams.push_back(index);
  return teams;
}

std::optional<double> levelling_rating(const mode_rules& mode, const open_match& match) {
  if (match.everyone().empty()) return std::nullopt;
  std::optional<std::size_t> emptiest;
  for (std::size_t index = 0; index < mode.teams.size(); ++index) {
    if (match.free_seats(index) == 0) continue;
    if (!emptiest || fullness(mode, match, index) < fullness(mode, match, *emptiest)) {
      emptiest = index;
    }
  }
  const candidates members = match.teams()[emptiest.value()].members;
  const int others = players_in(match.everyone()) - players_in(members);
  if (others == 0) return mean_rating(members);
  const double aim = (total_rating(match.everyone()) - total_rating(members)) / others;
  return aim + (aim * players_in(members) - total_rating(members)) / match.free_seats(*emptiest);
}

}  // namespace greenroom
