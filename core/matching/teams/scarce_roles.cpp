#include "core/matching/teams/scarce_roles.hpp"

#include <algorithm>

#include "core/matching/queue/supply.hpp"

namespace greenroom {
namespace {

/// Past this much work, the question is left to the search for a whole match.
constexpr std::int64_t work_on_scarce_roles = 2000;

/// Looks for tickets that may all meet, and that cover the demands for `roles`.
struct scarce_picker {
  match_search& search;
  role_set roles;
  supply taken;
  std::int64_t work_limit;

  bool completes(candidates open) {
    const int may_stay_empty = search.seats.total - search.seats.fewest;
    const seating::demand* wanted = taken.unmet(may_stay_empty, roles);
    if (wanted == nullptr || search.work > work_limit) return true;
    supply within_reach = taken;
    for (const candidate& other : open) within_reach.add(other);

    // Each is tried with the demand's later tickets only, and with all that are of no use to it.
    candidate_list rest{open.begin(), open.end()};
    for (const candidate& pick : open) {
      if (!within_reach.covers(may_stay_empty, roles)) return false;
      if (seats_settled(search.seats, pick, wanted->roles) == 0) continue;
      rest.erase(std::ranges::find(rest, pick));
      candidate_list company;
      std::ranges::copy_if(rest, std::back_inserter(company),
                           [&](candidate other) { return search.may_meet(pick, other); });
      taken.add(pick);
      if (completes(company)) return true;
      taken.remove(pick);
      within_reach.remove(pick);
    }
    return false;
  }
};

}  // namespace

bool could_fill_roles(match_search& search, candidate lead, role_set roles) {
  role_set counted = 0;
  candidate_list few;
  for (std::size_t index = 0; index < search.seats.roles.size(); ++index) {
    const role_set role = role_set{1} << index;
    if ((roles & role) == 0) continue;
    const cluster_time chance_before = search.next_chance;
    candidate_list found = few;
    const auto is_new = [&](const lane_kind& kind) {
      const role_set settles = kind.fill ? kind.roles : any_role;
      return (settles & role) != 0 && (settles & counted) == 0;
    };
    if (!find_candidates(search, lead, search.seats.total, found, is_new)) {
      search.next_chance = chance_before;  // There are plenty.
      continue;
    }
    few = std::move(found);
    counted |= role;
    scarce_picker picker{search, counted, supply{search.seats}, search.work + work_on_scarce_roles};
    picker.taken.add(lead);
    if (!picker.completes(few)) return false;
  }
  return true;
}

}  // namespace greenroom
