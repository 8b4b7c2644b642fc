#include "core/matching/teams/seniors.hpp"

#include <algorithm>

#include "core/matching/teams/shapes.hpp"

namespace greenroom {
namespace {

constexpr std::size_t most_seniors = 8;

/// The oldest of `seen` and the oldest of its largest parties, among those that `qualifies`.
template <class Predicate>
senior_list seniors_among(candidates seen, Predicate qualifies) {
  const entrant* oldest = nullptr;
  const entrant* largest = nullptr;
  const auto claim_of = [](const entrant* party) {
    return std::pair{-party->size(), party->serial};
  };
  for (const candidate& each : seen) {
    const entrant* other = each.ticket;
    if (!qualifies(*other)) continue;
    if (oldest == nullptr || other->serial < oldest->serial) oldest = other;
    if (largest == nullptr || claim_of(other) < claim_of(largest)) largest = other;
  }
  if (oldest == nullptr) return {};
  if (oldest == largest) return {oldest};
  return {oldest, largest};
}

}  // namespace

cluster_time next_turn_of(const match_search& search, const entrant& ticket) {
  return std::min(next_shapes_at(search.mode, ticket, search.now),
                  search.rules.steps().next(wait_of::oldest, ticket.since, search.now));
}

senior_list passed_over_by(const team_split& found, const entrant& ticket, candidates seen) {
  const candidate_list members = found.tickets();
  return seniors_among(seen, [&](const entrant& other) {
    return other.serial < ticket.serial && std::ranges::all_of(members, [&](candidate member) {
             return member.ticket != &other &&
                    (other.serial < member.ticket->serial || other.size() > member.size());
           });
  });
}

senior_list past_the_turn_of(const match_search& search, const entrant& ticket, candidates seen) {
  const cluster_time turn = next_turn_of(search, ticket);
  senior_list found;
  while (turn != never && found.size() < most_seniors) {
    const senior_list next = seniors_among(seen, [&](const entrant& other) {
      return other.since + (turn - ticket.since) <= search.now &&
             std::ranges::count(found, &other) == 0;
    });
    if (next.empty()) break;
    found.insert(found.end(), next.begin(), next.end());
  }
  return found;
}

}  // namespace greenroom
