#include "core/matching/teams/team_checks.hpp"

#include <algorithm>

namespace greenroom {
namespace {

bool keeps_sizes(const mode_rules& mode, const seating& seats, const match_shape& shape,
                 const team_split& split) {
  absl::InlinedVector<match_shape::bounds, 4> among_alike(mode.teams.size(),
                                                          {max_match_players, 0});
  for (std::size_t i = 0; i < mode.teams.size(); ++i) {
    const team_rules& rules = mode.teams[i];
    const bool closed = is_closed(split.teams[i]);
    if (closed && !mode.fill_required) continue;
    const int size =
        players_in(split.teams[i]) + (shape.with_bots ? bots_for(rules, split.teams[i]) : 0);
    const int least = shape.with_bots ? rules.max : shape.teams[i].least;
    if (size < least || size % rules.multiple_of != 0) return false;

    auto& [smallest, largest] = among_alike[seats.teams[i].first_of_size];
    smallest = std::min(smallest, size);
    largest = std::max(largest, size);
    if (largest - smallest > shape.size_gap) return false;
  }
  return true;
}

}  // namespace

bool is_closed(candidates team) {
  return team.size() == 1 && !team.front().ticket->fill;
}

int bots_for(const team_rules& rules, candidates team) {
  return is_closed(team) ? 0 : rules.max - players_in(team);
}

bool is_playable(const match_search& search, const match_shape& shape, const team_split& split) {
  const mode_rules& mode = search.mode;
  int all_bots = 0;
  for (std::size_t i = 0; i < mode.teams.size(); ++i) {
    const int bots = shape.with_bots ? bots_for(mode.teams[i], split.teams[i]) : 0;
    if (!search.counts.are_kept(&mode.teams[i], split.teams[i], bots)) return false;
    all_bots += bots;
  }
  const candidate_list tickets = split.tickets();
  if (shape.with_bots && players_in(tickets) < mode.bots->min_humans) return false;
  return search.counts.are_kept(nullptr, tickets, all_bots) &&
         keeps_sizes(mode, search.seats, shape, split);
}

}  // namespace greenroom
