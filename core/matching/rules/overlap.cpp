// Some lists must have values that all players share. One who leaves a list out meets only others
// who do.

#include <array>

#include <fmt/format.h>

#include "core/counted.hpp"
#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

/// One attribute of several players.
using attribute_list = absl::InlinedVector<const attribute*, 16>;

void add_lists(const ticket_values& values, attribute_list& lists) {
  lists.insert(lists.end(), values.each().begin(), values.each().end());
}

bool all_list(const attribute_list& lists, const scalar& value) {
  return std::ranges::all_of(
      lists, [&](const attribute* list) { return value_list{list}.contains(value); });
}

/// Whether `own` has so many different values that all of the lists have.
bool has_shared(const attribute* own, const attribute_list& lists, int wanted) {
  const value_list values{own};
  for (auto value = values.begin(); value != values.end() && wanted > 0; ++value) {
    if (all_list(lists, *value) && std::find(values.begin(), value, *value) == value) --wanted;
  }
  return wanted <= 0;
}

/// `included` are the players' values of the rule's `includes`.
bool keeps_overlap(const shared_values_rule& rule, const attribute_list& lists,
                   const attribute_list& included) {
  if (std::ranges::count(lists, nullptr) == std::ssize(lists)) return true;
  if (rule.includes.empty()) return has_shared(lists.front(), lists, rule.min);
  return std::ranges::all_of(
      included, [&](const attribute* own) { return has_shared(own, lists, rule.min); });
}

std::optional<validation_error> validate_overlap(const mode_rules& mode,
                                                 const ticket_request& request) {
  for (const shared_values_rule& rule : mode.overlap) {
    const ticket_values values{request, rule.attribute};
    attribute_list lists;
    attribute_list included;
    add_lists(values, lists);
    if (!rule.includes.empty()) add_lists({request, rule.includes}, included);
    if (may_lapse(mode, rule.lapses) || keeps_overlap(rule, lists, included)) continue;
    if (lists.size() == 1 && value_list{lists.front()}.empty()) {
      return values.refuse(0, "is empty, so no other ticket can share a value with it");
    }
    return values.refuse(
        0, fmt::format("must have {}{} that every player of the ticket lists",
                       counted(rule.min, "value"),
                       rule.includes.empty() ? "" : " of each player's " + rule.includes));
  }
  return std::nullopt;
}

/// What all players share is in the list of a ticket's first.
void add_overlap_labels(const mode_rules& mode, const entrant& ticket, labellings& all) {
  for (const shared_values_rule& rule : mode.overlap) {
    if (rule.lapses) continue;
    labelling& listed = all.emplace_back();
    const value_list values{ticket.find(rule.attribute)};
    for (const scalar& value : values) listed.own.push_back(label_of(&value));
    if (values.empty()) listed.own.push_back(label_of(nullptr));
    listed.sought = listed.own;
  }
}

attribute_list lists_among(candidates tickets, const std::string& name) {
  attribute_list lists;
  for (const candidate& member : tickets) add_lists({*member.ticket, name}, lists);
  return lists;
}

cluster_time overlap_allows_group_from(const mode_rules& mode, candidates tickets,
                                       const match_ages& ages) {
  // What a running match has agreed on comes first, and has no players.
  const candidates players = tickets.subspan(tickets.front().size() == 0 ? 1 : 0);
  cluster_time from = always;
  for (const shared_values_rule& rule : mode.overlap) {
    if (!keeps_overlap(
            rule, lists_among(tickets, rule.attribute),
            rule.includes.empty() ? attribute_list{} : lists_among(players, rule.includes))) {
      from = std::max(from, lapsed_from(rule.lapses, ages));
    }
  }
  return from;
}

/// The shared values come in the order that the oldest ticket gave them. Where a rule has lapsed
/// and there are none, that ticket's list stands for them.
void agree_on_overlap(const mode_rules& mode, candidates tickets, attribute_map& agreed) {
  for (const shared_values_rule& rule : mode.overlap) {
    const attribute_list lists = lists_among(tickets, rule.attribute);
    const value_list oldest{oldest_of(tickets).find(rule.attribute)};
    std::vector<scalar> shared;
    for (const scalar& value : oldest) {
      if (all_list(lists, value) && std::ranges::count(shared, value) == 0) shared.push_back(value);
    }
    if (shared.empty()) shared.assign(oldest.begin(), oldest.end());
    if (!shared.empty()) agreed.try_emplace(rule.attribute, std::move(shared));
  }
}

void add_overlap_conditions(const mode_rules& mode, condition_list& all) {
  for (const shared_values_rule& rule : mode.overlap) {
    all.push_back(
        {.demand = fmt::format("All players' {} must have {} in common{}", rule.attribute,
                               counted(rule.min, "value"),
                               rule.includes.empty() ? "" : " with each one's " + rule.includes),
         .attribute = rule.attribute,
         .lapses = rule.lapses,
         .lift = lift_entry(&mode_rules::overlap, rule)});
  }
}

}  // namespace

extern const hard_rule overlap_rule{
    .name = "overlap",
    .applies = [](const mode_rules& mode) { return !mode.overlap.empty(); },
    .add_conditions = add_overlap_conditions,
    .validate = validate_overlap,
    .add_labels = add_overlap_labels,
    .add_steps = add_lapses_of<&mode_rules::overlap>,
    .allows_alone_from =
        [](const mode_rules& mode, const entrant& ticket, const match_ages& ages) {
          return overlap_allows_group_from(mode, std::array{candidate{ticket}}, ages);
        },
    .allows_from =
        [](const mode_rules& mode, candidate a, candidate b, const match_ages& ages) {
          return overlap_allows_group_from(mode, std::array{a, b}, ages);
        },
    .reads_only_extras = true,
    .allows_group_from = overlap_allows_group_from,
    .agree = agree_on_overlap,
};

}  // namespace greenroom
