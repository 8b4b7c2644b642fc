#include "core/matching/teams/shapes.hpp"

#include <algorithm>

namespace greenroom {
namespace {

constexpr std::size_t most_even_shapes = 6;

}  // namespace

bool match_shape::is_loose() const {
  return std::ranges::any_of(teams, [](const bounds& team) { return team.least < team.most; });
}

shape_list shapes_after(const mode_rules& mode, duration waited, int players) {
  match_shape uneven;
  int most_missing = 0;
  for (const team_rules& team : mode.teams) {
    uneven.teams.push_back({waited >= team.after ? team.min : team.max, team.max});
    most_missing = std::max(most_missing, team.max - uneven.teams.back().least);
  }

  shape_list shapes;
  for (int missing = 0; missing <= most_missing && shapes.size() < most_even_shapes; ++missing) {
    match_shape even;
    int total = 0;
    for (std::size_t i = 0; i < mode.teams.size(); ++i) {
      int size = std::max(uneven.teams[i].least, uneven.teams[i].most - missing);
      size -= size % mode.teams[i].multiple_of;
      even.teams.push_back({size, size});
      total += size;
    }
    if (total <= players && (shapes.empty() || shapes.back() != even)) shapes.push_back(even);
  }
  if (uneven.is_loose()) shapes.push_back(uneven);

  if (mode.bots && waited >= mode.bots->after) {
    for (match_shape::bounds& team : uneven.teams) team.least = 0;
    uneven.with_bots = true;
    shapes.push_back(uneven);
  }
  return shapes;
}

bool allows_less(const mode_rules& mode, duration waited) {
  return (mode.bots && waited >= mode.bots->after) ||
         std::ranges::any_of(mode.teams, [&](const team_rules& team) {
           return team.min < team.max && waited >= team.after;
         });
}

cluster_time next_shapes_at(const mode_rules& mode, const entrant& ticket, cluster_time now) {
  cluster_time next = never;
  const auto consider = [&](duration after) {
    if (ticket.since + after > now) next = std::min(next, ticket.since + after);
  };
  for (const team_rules& team : mode.teams) {
    if (team.min < team.max) consider(team.after);
  }
  if (mode.bots) consider(mode.bots->after);
  return next;
}

}  // namespace greenroom
