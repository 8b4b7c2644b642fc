// Every two players' numbers must be close, by a bound that both of their tickets allow. One who
// leaves a number out meets only others who do.

#include <cmath>

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

/// The widest gap between one of these and one of those.
double widest_gap_across(const ticket_values& some, const ticket_values& others) {
  double gap = 0;
  for (const attribute* one : some.each()) {
    for (const attribute* other : others.each()) {
      const double* ours = std::get_if<double>(one);
      const double* theirs = std::get_if<double>(other);
      if ((ours == nullptr) != (theirs == nullptr)) return lifted;
      if (ours != nullptr) gap = std::max(gap, std::abs(*ours - *theirs));
    }
  }
  return gap;
}

std::optional<validation_error> validate_distance(const mode_rules& mode,
                                                  const ticket_request& request) {
  for (const auto& [name, bound] : mode.distance) {
    const ticket_values values{request, name};
    if (auto wrong = values.require_numbers(false)) return wrong;
    const double gap = widest_gap_across(values, values);
    const double most = width_after(bound, mode.timeout - 1ms);
    if (gap <= most) continue;
    if (gap == lifted) return values.require_numbers(true);
    // The gap itself would tell one member another's value.
    return values.refuse(
        0, fmt::format("differs too much within the party: distance allows {}", most));
  }
  return std::nullopt;
}

cluster_time distance_between_from(const mode_rules& mode, const entrant& a, const entrant& b,
                                   const match_ages& ages) {
  cluster_time from = always;
  for (const auto& [name, bound] : mode.distance) {
    const cluster_time since = ages.since(bound.by, std::max(a.since, b.since));
    from = std::max(from, includes_from(bound, widest_gap_across({a, name}, {b, name}), since));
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
    if (widest(bound) == lifted) continue;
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

void add_distance_steps(const mode_rules& mode, wait_steps& steps) {
  for (const auto& [name, bound] : mode.distance) steps.add(bound);
}

void add_distance_conditions(const mode_rules& mode, condition_list& all) {
  for (const auto& entry : mode.distance) {
    all.push_back({.demand = fmt::format("Two players' {} may differ by at most", entry.first),
                   .attribute = entry.first,
                   .bound = entry.second,
                   .usual = wait_of::newest,
                   .lift = lift_entry(&mode_rules::distance, entry)});
  }
}

}  // namespace

extern const hard_rule distance_rule{
    .name = "distance",
    .applies = [](const mode_rules& mode) { return !mode.distance.empty(); },
    .add_conditions = add_distance_conditions,
    .validate = validate_distance,
    .add_labels = add_distance_labels,
    .add_steps = add_distance_steps,
    .allows_alone_from =
        [](const mode_rules& mode, const entrant& ticket, const match_ages& ages) {
          return distance_between_from(mode, ticket, ticket, ages);
        },
    .allows_from =
        [](const mode_rules& mode, candidate a, candidate b, const match_ages& ages) {
          return distance_between_from(mode, *a.ticket, *b.ticket, ages);
        },
    .reads_only_extras = true,
};

}  // namespace greenroom
