#include "core/matching/search/patience.hpp"

#include <algorithm>
#include <cmath>

#include "core/matching/rules/widening.hpp"

namespace greenroom {
namespace {

// The tolerated gap is at_once * S + steady * W + hastening * W * W / S, for a sparseness S and a
// wait that has cost W. scripts/quality measures the result.
constexpr double at_once = 0.7;
constexpr double steady = 0.1;
constexpr double hastening = 0.02;

// oldest_first takes the lowest 10 * gap - min(seconds waited, 120).
constexpr double points_per_second_waited = 0.1;
constexpr duration longest_credited_wait = 120s;

}  // namespace

bool is_patient(const mode_rules& mode) {
  return mode.strategy == match_strategy::adaptive && mode.window;
}

double sparseness_at(const mode_rules& mode, const arrival_history& arrivals, double rating,
                     cluster_time now) {
  const double density = arrivals.density_at(rating, now);
  return density > 0 ? std::sqrt(mode.wait_worth / density) : unreachable;
}

double spread_of(candidates tickets) {
  double lowest = unreachable;
  double highest = -unreachable;
  for (const candidate& member : tickets) {
    lowest = std::min(lowest, member.rating());
    highest = std::max(highest, member.rating());
  }
  return highest - lowest;
}

cluster_time last_call_for(const entrant& ticket) {
  constexpr int last_share_of_timeout = 10;
  return ticket.expires - (ticket.expires - ticket.since) / last_share_of_timeout;
}

cluster_time worth_making_from(const mode_rules& mode, candidates tickets) {
  if (!is_patient(mode) || tickets.size() == 1) return always;
  const cluster_time origin = tickets.front().ticket->since;
  double sparseness = 0;
  duration later{};
  int players = 0;
  for (const candidate& member : tickets) {
    sparseness += static_cast<double>(member.ticket->sparseness) * member.size();
    later += (member.ticket->since - origin) * member.size();
    players += member.size();
  }
  const double scale = sparseness / players * std::sqrt(static_cast<double>(tickets.size() - 1));
  const double excess = spread_of(tickets) / scale - at_once;
  if (excess <= 0) return always;

  const double cost_of_wait =
      scale * (std::sqrt(steady * steady + 4 * hastening * excess) - steady) / (2 * hastening);
  const double seconds = std::min(cost_of_wait / mode.wait_worth, to_seconds(mode.timeout));
  cluster_time latest = never;
  for (const candidate& member : tickets) latest = std::min(latest, last_call_for(*member.ticket));
  return std::min(origin + later / players + from_seconds(seconds), latest);
}

double credit_for_waiting(const mode_rules& mode, duration waited) {
  if (mode.strategy == match_strategy::adaptive) {
    return steady * mode.wait_worth * to_seconds(waited);
  }
  return points_per_second_waited * to_seconds(std::min(waited, longest_credited_wait));
}

}  // namespace greenroom
