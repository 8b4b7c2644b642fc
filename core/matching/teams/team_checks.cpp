#include "core/matching/teams/team_checks.hpp"

#include <algorithm>

#include "core/matching/rules/counts.hpp"

namespace greenroom {
namespace {

int counted_among(const count_rule& rule, candidates tickets) {
  int count = 0;
  for (const candidate& member : tickets) count += counted_players(rule, *member.ticket);
  return count;
}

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

    auto& [smallest, largest] = among_alike[seats.teams[i].first_alike];
    smallest = std::min(smallest, size);
    largest = std::max(largest, size);
    if (mode.max_size_gap && largest - smallest > *mode.max_size_gap) return false;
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

bool keeps_counts(const mode_rules& mode, bool per_team, candidates tickets, int spare) {
  for (const count_rule& rule : mode.counts) {
    if (rule.per_team != per_team) continue;
    if (counted_among(rule, tickets) > rule.max) return false;
    // One player cannot make up for two values of one attribute.
    int lacking = 0;
    for (const count_rule& sibling : mode.counts) {
      if (sibling.min == 0 || sibling.per_team != per_team || sibling.attribute != rule.attribute) {
        continue;
      }
      lacking += std::max(0, sibling.min - counted_among(sibling, tickets));
    }
    if (lacking > spare) return false;
  }
  return true;
}

bool is_playable(const mode_rules& mode, const seating& seats, const match_shape& shape,
                 const team_split& split) {
  int all_bots = 0;
  for (std::size_t i = 0; i < mode.teams.size(); ++i) {
    const int bots = shape.with_bots ? bots_for(mode.teams[i], split.teams[i]) : 0;
    if (!keeps_counts(mode, true, split.teams[i], bots)) return false;
    all_bots += bots;
  }
  const candidate_list tickets = split.tickets();
  if (shape.with_bots && players_in(tickets) < mode.bots->min_humans) return false;
  return keeps_counts(mode, false, tickets, all_bots) && keeps_sizes(mode, seats, shape, split);
}

}  // namespace greenroom
