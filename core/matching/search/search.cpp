#include "core/matching/search/search.hpp"

#include <cmath>

#include "core/matching/tickets/regions.hpp"

namespace greenroom {
namespace {

/// How many of a lane may be turned away at the least effort. Each step of effort quadruples it.
constexpr int refusals_per_lane = 128;

}  // namespace

candidate_list team_split::tickets() const {
  candidate_list all;
  for (const team_members& team : teams) {
    for (const candidate& member : team) all.push_back(member);
  }
  return all;
}

bool find_candidates_in(match_search& search, const lane& along, candidate lead, int players,
                        candidate_list& found) {
  const std::optional<widening>& window = search.mode.window;
  const cluster_time since = lead.ticket->since;
  const double reach = !window ? unreachable
                       : search.mode.window_rule == window_sides::both
                           ? width_after(*window, search.now - since)
                           : widest(*window);
  int refusals_left = refusals_per_lane << (2 * search.effort);
  bool saw_all = true;
  along.walk_from(lead.rating(), [&](candidate other) {
    if (const double gap = std::abs(other.rating() - lead.rating()); gap > reach) {
      search.reached(includes_from(*window, gap, since));
      return false;
    }
    if (players <= 0 || refusals_left == 0) return saw_all = false;
    if (!search.may_meet(lead, other)) {
      --refusals_left;
      return true;
    }
    // A ticket fills its seats once, in however many role options it comes.
    if (other.ticket->option_count() > 1 &&
        std::ranges::count(found, other.ticket, &candidate::ticket) > 0) {
      --refusals_left;
    } else {
      players -= other.size();
    }
    found.push_back(other);
    return true;
  });
  return saw_all;
}

candidate_list find_candidates(match_search& search, candidate lead, int players) {
  candidate_list found;
  for (const auto& [kind, candidates_of_kind] : search.waiting.lanes()) {
    if (!find_candidates_in(search, candidates_of_kind, lead, players * (1 + search.effort) + 1,
                            found)) {
      search.cut_short = true;
    }
  }
  return found;
}

double preference_cost(const match_search& search, candidate lead, candidate other) {
  const preference_weights& prefer = search.mode.prefer;
  return prefer.latency * shared_ping(*lead.ticket, *other.ticket) +
         prefer.party_size * std::abs(lead.size() - other.size()) +
         concession_cost * other.plays->concessions -
         credit_for_waiting(search.mode, search.now - other.ticket->since);
}

}  // namespace greenroom
