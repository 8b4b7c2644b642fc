#include "core/matching/teams/team_mates.hpp"

#include <tuple>

namespace greenroom {
namespace {

/// How many values are taken for each team of the match.
constexpr std::size_t values_per_team = 4;

/// Adds nobody unless there are so many `needed`.
bool add_from_shelf(match_search& search, const shelf& of_value, candidate lead, int needed,
                    candidate_list& found) {
  candidate_list nearest;
  for (const auto& [kind, of_kind] : of_value.lanes) {
    std::ignore = find_candidates_in(search, of_kind, lead, 2 * search.seats.total, nearest);
  }
  const auto takes_fill = [](candidate one) { return one.ticket->fill; };
  if (players_in(nearest) < needed && std::ranges::all_of(nearest, takes_fill)) return false;
  found.insert(found.end(), nearest.begin(), nearest.end());
  return true;
}

}  // namespace

std::optional<candidate_list> find_whole_teams(match_search& search, candidate lead) {
  const std::vector<named_rule>& rules = search.mode.team_same;
  if (rules.empty() || search.reached(lapsed_from(rules.front().lapses, search.ages))) {
    return std::nullopt;
  }
  const candidate_index& index = search.waiting.index();
  const shelf* own = index.team_mates_of(*lead.ticket);
  const int mates = lead.ticket->fill ? search.seats.smallest_team - lead.size() : 0;
  candidate_list found;
  if (own != nullptr && !add_from_shelf(search, *own, lead, mates, found)) return found;

  std::size_t wanted = values_per_team * search.mode.teams.size();
  for (const candidate_index::shelf_name& name : index.whole_teams()) {
    if (wanted == 0 || search.over_budget()) break;
    const shelf* other = index.find(name);
    if (other != own && add_from_shelf(search, *other, lead, search.seats.smallest_team, found)) {
      --wanted;
    }
  }
  return found;
}

}  // namespace greenroom
