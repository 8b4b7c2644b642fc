// Some numbers must be close, by a bound that both tickets allow. A ticket that leaves one out
// meets only others that do.

#include <cmath>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

cluster_time distance_allows_from(const mode_rules& mode, candidate a, candidate b) {
  const cluster_time younger = std::max(a.ticket->since, b.ticket->since);
  cluster_time from = always;
  for (const auto& [name, bound] : mode.distance) {
    const double* ours = std::get_if<double>(a.ticket->find(name));
    const double* theirs = std::get_if<double>(b.ticket->find(name));
    if (ours != nullptr && theirs != nullptr) {
      from = std::max(from, includes_from(bound, std::abs(*ours - *theirs), younger));
    } else if (ours != theirs) {
      return never;
    }
  }
  return from;
}

/// Numbers that may ever meet lie in one stretch, or in two that touch.
void add_distance_labels(const mode_rules& mode, const entrant& ticket, labellings& all) {
  constexpr double room_for_rounding = 1.25;
  const auto label_for = [](double stretch) {
    const scalar value = stretch;
    return label_of(&value);
  };
  for (const auto& [name, bound] : mode.distance) {
    const double* value = std::get_if<double>(ticket.find(name));
    if (value == nullptr || widest(bound) == 0) {
      const label only = value == nullptr ? label_of(nullptr) : label_for(*value);
      all.push_back({{only}, {only}});
      continue;
    }
    const double stretch = std::floor(*value / (widest(bound) * room_for_rounding));
    all.push_back({{label_for(stretch)},
                   {label_for(stretch - 1), label_for(stretch), label_for(stretch + 1)}});
  }
}

cluster_time next_distance_change(const mode_rules& mode, const entrant& ticket, cluster_time now) {
  cluster_time next = never;
  for (const auto& [name, bound] : mode.distance) {
    next = std::min(next, next_widening(bound, ticket.since, now));
  }
  return next;
}

}  // namespace

extern const hard_rule distance_rule{
    .name = "distance",
    .phrase = "the distance between attributes",
    .applies = [](const mode_rules& mode) { return !mode.distance.empty(); },
    .validate =
        [](const mode_rules& mode, const ticket_request& request) {
          return validate_numbers(mode.distance, request);
        },
    .add_labels = add_distance_labels,
    .allows_from = distance_allows_from,
    .reads_only_extras = true,
    .next_change = next_distance_change,
};

}  // namespace greenroom
