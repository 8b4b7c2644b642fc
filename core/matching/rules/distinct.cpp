// No two players have a value of some attributes in common. A party's ticket may list one for each.

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

bool share_a_value(std::span<const attribute* const> some,
                   std::span<const attribute* const> others) {
  return std::ranges::any_of(some, [&](const attribute* one) {
    const value_list ours{one};
    return std::ranges::any_of(
        others, [&](const attribute* other) { return ours.shares_with(value_list{other}); });
  });
}

bool repeats_a_value(const ticket_values& values) {
  if (!values.is_by_player()) {
    const value_list list{values.first()};
    return std::ranges::any_of(
        list, [&](const scalar& value) { return std::ranges::count(list, value) > 1; });
  }
  for (auto rest = values.each(); rest.size() > 1; rest = rest.subspan(1)) {
    if (share_a_value(rest.first(1), rest.subspan(1))) return true;
  }
  return false;
}

std::optional<validation_error> validate_distinct(const mode_rules& mode,
                                                  const ticket_request& request) {
  for (const auto& [name, lapses] : mode.distinct) {
    const ticket_values values{request, name};
    if (!may_lapse(mode, lapses) && repeats_a_value(values)) {
      return values.refuse(
          0, values.is_by_player()
                 ? "repeats a value within the party, and no two players may share one"
                 : "repeats a value, and no two players may share one");
    }
  }
  return std::nullopt;
}

cluster_time distinct_allows_party_from(const mode_rules& mode, const entrant& ticket,
                                        const match_ages& ages) {
  cluster_time from = always;
  for (const auto& [name, lapses] : mode.distinct) {
    if (lapses && repeats_a_value({ticket, name})) from = std::max(from, lapsed_from(lapses, ages));
  }
  return from;
}

cluster_time distinct_allows_from(const mode_rules& mode, candidate a, candidate b,
                                  const match_ages& ages) {
  cluster_time from = always;
  for (const auto& [name, lapses] : mode.distinct) {
    if (share_a_value(ticket_values{*a.ticket, name}.each(),
                      ticket_values{*b.ticket, name}.each())) {
      from = std::max(from, lapsed_from(lapses, ages));
    }
  }
  return from;
}

void add_distinct_conditions(const mode_rules& mode, condition_list& all) {
  add_named_conditions(mode, &mode_rules::distinct, "No two players may have the same ", all);
}

}  // namespace

extern const hard_rule distinct_rule{
    .name = "distinct",
    .applies = [](const mode_rules& mode) { return !mode.distinct.empty(); },
    .add_conditions = add_distinct_conditions,
    .validate = validate_distinct,
    .add_steps = add_lapses_of<&mode_rules::distinct>,
    .allows_alone_from = distinct_allows_party_from,
    .allows_from = distinct_allows_from,
    .reads_only_extras = true,
};

}  // namespace greenroom
