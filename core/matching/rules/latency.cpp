// Every ping to the region must be under the cap. `reach_regions` refuses one that never will be.

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

cluster_time latency_allows_from(const mode_rules& mode, const entrant& ticket,
                                 const match_ages& ages) {
  return includes_from(*mode.max_latency, ticket.details().ping_here,
                       ages.since(mode.max_latency->by, ticket.since));
}

void add_latency_condition(const mode_rules& mode, condition_list& all) {
  if (!mode.max_latency) return;
  all.push_back({.demand = "The latency cap allows a ping of",
                 .shows = condition::figure::ping,
                 .bound = mode.max_latency,
                 .lift = lift_key(&mode_rules::max_latency)});
}

}  // namespace

extern const hard_rule latency_rule{
    .name = "max_latency",
    .applies = [](const mode_rules& mode) { return mode.max_latency.has_value(); },
    .add_conditions = add_latency_condition,
    .add_steps = [](const mode_rules& mode, wait_steps& steps) { steps.add(*mode.max_latency); },
    .allows_alone_from = latency_allows_from,
};

}  // namespace greenroom
