#include "core/quality/match_spread.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace greenroom {
namespace {

struct means_of_groups {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  double total = 0;
  int groups = 0;

  void add(std::span<const seat> seats) {
    if (seats.empty()) return;
    double sum = 0;
    for (const seat& taken : seats) {
      if (!taken.rating) return;
      sum += *taken.rating;
    }
    const double mean = sum / static_cast<double>(seats.size());
    lowest = std::min(lowest, mean);
    highest = std::max(highest, mean);
    total += mean;
    ++groups;
  }
};

}  // namespace

match_spread spread_of(const lineup& players) {
  means_of_groups tickets;
  means_of_groups teams;
  for (const team_lineup& team : players.teams) {
    teams.add(team.seats);
    for (auto first = team.seats.begin(); first != team.seats.end();) {
      const auto end = std::find_if(first, team.seats.end(), [&](const seat& other) {
        return other.ticket != first->ticket;
      });
      tickets.add({std::exchange(first, end), end});
    }
  }
  match_spread spread;
  if (teams.groups > 0) spread.mean_rating = teams.total / teams.groups;
  if (tickets.groups > 1) spread.rating_gap = tickets.highest - tickets.lowest;
  if (teams.groups > 1) spread.team_gap = teams.highest - teams.lowest;
  return spread;
}

}  // namespace greenroom
