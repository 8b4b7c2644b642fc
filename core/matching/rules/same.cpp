// Some attributes must be equal. Leaving one out is a value of its own. Those that never lapse sort
// tickets into classes, and the rest hold between two tickets.

#include "core/matching/rules/rule.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_same(const mode_rules& mode,
                                              const ticket_request& request) {
  for (const auto& [name, lapses] : mode.same) {
    if (request.players.size() == 1 || may_lapse(mode, lapses)) continue;
    if (const ticket_values values{request, name}; !values.are_all_equal()) {
      return values.refuse(0, "differs within the party, and must be the same for all");
    }
  }
  return std::nullopt;
}

void add_same_to_key(const mode_rules& mode, const entrant& ticket, std::string& key) {
  for (const auto& [name, lapses] : mode.same) {
    if (lapses) continue;
    const attribute* value = ticket.find(name);
    encode_to(key, value != nullptr);
    if (value != nullptr) encode_to(key, *value);
  }
}

void agree_on_same(const mode_rules& mode, candidates tickets, attribute_map& agreed) {
  const entrant& oldest = oldest_of(tickets);
  for (const named_rule& rule : mode.same) {
    if (const attribute* value = oldest.find(rule.attribute)) agreed[rule.attribute] = *value;
  }
}

/// From when all the entries that `is_broken` have lapsed.
cluster_time same_lapsed_from(const mode_rules& mode, const match_ages& ages, auto is_broken) {
  cluster_time from = always;
  for (const auto& [name, lapses] : mode.same) {
    if (lapses && is_broken(name)) from = std::max(from, lapsed_from(lapses, ages));
  }
  return from;
}

cluster_time same_allows_party_from(const mode_rules& mode, const entrant& ticket,
                                    const match_ages& ages) {
  return same_lapsed_from(mode, ages, [&](const std::string& name) {
    return !ticket_values{ticket, name}.are_all_equal();
  });
}

cluster_time same_allows_from(const mode_rules& mode, candidate a, candidate b,
                              const match_ages& ages) {
  return same_lapsed_from(mode, ages, [&](const std::string& name) {
    const ticket_values ours{*a.ticket, name};
    const ticket_values theirs{*b.ticket, name};
    return !are_equal(ours.first(), theirs.first()) || !ours.are_all_equal() ||
           !theirs.are_all_equal();
  });
}

/// Pairs settle it, but for what a running match has agreed on, which comes first in its group.
cluster_time same_allows_group_from(const mode_rules& mode, candidates group,
                                    const match_ages& ages) {
  return same_allows_from(mode, group.front(), group.back(), ages);
}

template <bool Lapsing>
void add_same_conditions(const mode_rules& mode, condition_list& all) {
  add_named_conditions(mode, &mode_rules::same, "All players must have the same ", all, Lapsing);
}

}  // namespace

extern const hard_rule same_rule{
    .name = "same",
    .applies = [](const mode_rules& mode) { return !mode.same.empty(); },
    .add_conditions = add_same_conditions<false>,
    .validate = validate_same,
    .add_to_key = add_same_to_key,
    .agree = agree_on_same,
};

extern const hard_rule lapsing_same_rule{
    .name = "same",
    .applies = [](const mode_rules& mode) { return has_lapses(mode.same); },
    .add_conditions = add_same_conditions<true>,
    .add_steps = add_lapses_of<&mode_rules::same>,
    .allows_alone_from = same_allows_party_from,
    .allows_from = same_allows_from,
    .reads_only_extras = true,
    .allows_group_from = same_allows_group_from,
};

}  // namespace greenroom
