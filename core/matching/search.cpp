#include "core/matching/search.hpp"

#include <cmath>

#include "core/matching/patience.hpp"
#include "core/matching/regions.hpp"

namespace greenroom {
namespace {

/// How many of a lane may be turned away at the least effort. Each step of effort quadruples it.
constexpr int refusals_per_lane = 128;

}  // namespace

std::vector<candidate> scout(match_search& search, candidate lead, int players) {
  const double farthest = search.mode.window ? widest(*search.mode.window) : unreachable;
  std::vector<candidate> found;
  for (const auto& [kind, candidates_of_kind] : search.waiting.lanes()) {
    int wanted = players * (1 + search.effort) / kind.size + 1;
    int refusals_left = refusals_per_lane << (2 * search.effort);
    candidates_of_kind.walk_from(lead.rating(), [&](candidate other) {
      if (std::abs(other.rating() - lead.rating()) > farthest) return false;
      if (wanted <= 0 || refusals_left == 0) {
        search.cut_short = true;
        return false;
      }
      if (!search.may_meet(lead, other)) {
        --refusals_left;
        return true;
      }
      // A ticket fills its seats once, in however many stances it comes.
      const bool again = other.ticket->stances.size() > 1 &&
                         std::ranges::count(found, other.ticket, &candidate::ticket) > 0;
      --(again ? refusals_left : wanted);
      found.push_back(other);
      return true;
    });
  }
  return found;
}

double reluctance(const match_search& search, candidate lead, candidate other) {
  const preference_weights& prefer = search.mode.prefer;
  return prefer.latency * shared_ping(*lead.ticket, *other.ticket) +
         prefer.party_size * std::abs(lead.size() - other.size()) +
         concession_cost * other.plays->concessions -
         credit_for_waiting(search.mode, search.now - other.ticket->since);
}

}  // namespace greenroom
