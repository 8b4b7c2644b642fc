#include "core/halls/merging.hpp"

#include <span>
#include <utility>

namespace greenroom {
namespace {

/// Tries each ticket in, then out.
struct full_hall_search {
  /// Enough to try every choice from two halls of four.
  static constexpr int most_tries = 256;

  const hall_policy& policy;
  cluster_time now;
  std::size_t strangers;  ///< The tickets that come last. Those before them share a hall already.
  int tries = 0;

  std::optional<hall_group> extend(const hall_group& chosen,
                                   std::span<const hall_ticket* const> rest, int players_left) {
    const int missing = policy.size() - players_of(chosen);
    if (missing == 0) return chosen;
    while (players_left >= missing && tries++ < most_tries + policy.size()) {
      const hall_ticket& next = *rest.front();
      const bool fits = rest.size() > strangers ? next.playable_from() <= now
                                                : policy.obstacle(chosen, next, now).empty();
      rest = rest.subspan(1);
      players_left -= next.size();
      if (!fits) continue;
      if (auto found = extend(with(chosen, next), rest, players_left)) return found;
    }
    return std::nullopt;
  }
};

}  // namespace

std::optional<hall_group> fill_from(const hall_policy& policy, const hall_group& fuller,
                                    const hall_group& thinner, cluster_time now) {
  hall_group all = fuller;
  all.insert(all.end(), thinner.begin(), thinner.end());
  return full_hall_search{policy, now, thinner.size()}.extend({}, all, players_of(all));
}

std::optional<hall_group> gather_into(const hall_policy& policy, const hall_group& fuller,
                                      const hall_group& thinner, cluster_time now) {
  hall_group gathered = fuller;
  for (const hall_ticket* ticket : thinner) {
    if (policy.obstacle(gathered, *ticket, now).empty())
      gathered = with(std::move(gathered), *ticket);
  }
  if (gathered.size() == fuller.size()) return std::nullopt;
  return gathered;
}

}  // namespace greenroom
