#include "core/matching/teams/shapes.hpp"

#include <algorithm>

namespace greenroom {
namespace {

constexpr std::size_t most_even_shapes = 6;

}  // namespace

bool match_shape::is_loose() const {
  return std::ranges::any_of(teams, [](const bounds& team) { return team.least < team.most; });
}

int least_size_of(const team_rules& team, const match_ages& ages, cluster_time now) {
  if (now - ages.oldest < team.after) return team.max;
  if (!team.empty_seats) return team.min;
  const double empty = width_after(*team.empty_seats, now - ages.since(team.empty_seats->by));
  const int spare = static_cast<int>(std::min<double>(empty, team.max - team.min));
  return team.max - (spare - spare % team.multiple_of);
}

shape_list shapes_for(const mode_rules& mode, const match_ages& ages, cluster_time now,
                      int players) {
  match_shape uneven;
  if (const auto& gap = mode.max_size_gap)
    uneven.size_gap = width_after(*gap, now - ages.since(gap->by));
  int most_missing = 0;
  for (const team_rules& team : mode.teams) {
    uneven.teams.push_back({least_size_of(team, ages, now), team.max});
    most_missing = std::max(most_missing, team.max - uneven.teams.back().least);
  }

  shape_list shapes;
  for (int missing = 0; missing <= most_missing && shapes.size() < most_even_shapes; ++missing) {
    match_shape even{.size_gap = uneven.size_gap};
    int total = 0;
    for (std::size_t i = 0; i < mode.teams.size(); ++i) {
      int size = std::max(uneven.teams[i].least, uneven.teams[i].most - missing);
      size -= size % mode.teams[i].multiple_of;
      even.teams.push_back({size, size});
      total += size;
    }
    const bool is_new = shapes.empty() || shapes.back() != even;
    if (total > 0 && total <= players && is_new) shapes.push_back(even);
  }
  if (uneven.is_loose()) shapes.push_back(uneven);

  if (mode.bots && now - ages.oldest >= mode.bots->after) {
    for (match_shape::bounds& team : uneven.teams) team.least = 0;
    uneven.with_bots = true;
    shapes.push_back(uneven);
  }
  return shapes;
}

bool allows_less(const mode_rules& mode, const match_ages& ages, cluster_time now) {
  return (mode.bots && now - ages.oldest >= mode.bots->after) ||
         std::ranges::any_of(mode.teams, [&](const team_rules& team) {
           return least_size_of(team, ages, now) < team.max;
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
