// Every ping to the region must be under the cap. `reach_regions` refuses one that never will be.

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

cluster_time latency_allows_from(const mode_rules& /*mode*/, candidate a, candidate b) {
  return std::max(a.ticket->playable_from(), b.ticket->playable_from());
}

}  // namespace

extern const hard_rule latency_rule{
    .name = "max_latency",
    .phrase = "the latency cap",
    .applies = [](const mode_rules& mode) { return mode.max_latency.has_value(); },
    .allows_from = latency_allows_from,
    .reads_only_extras = true,
    .next_change =
        [](const mode_rules& /*mode*/, const entrant& ticket, cluster_time now) {
          return ticket.playable_from() > now ? ticket.playable_from() : never;
        },
};

}  // namespace greenroom
