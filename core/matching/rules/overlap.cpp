// Some lists must have a value that all tickets share. A ticket that leaves one out meets only
// others that do.

#include <array>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_overlap(const mode_rules& mode,
                                                 const ticket_request& request) {
  for (const std::string& name : mode.overlap) {
    const attribute* list = find_attribute(request, name);
    if (list != nullptr && value_list{list}.empty()) {
      return bad_attribute(name, "is empty, so no other ticket can share a value with it");
    }
  }
  return std::nullopt;
}

void add_overlap_labels(const mode_rules& mode, const entrant& ticket, labellings& all) {
  for (const std::string& name : mode.overlap) {
    labelling& listed = all.emplace_back();
    const value_list values{ticket.find(name)};
    for (const scalar& value : values) listed.own.push_back(label_of(&value));
    if (values.empty()) listed.own.push_back(label_of(nullptr));
    listed.sought = listed.own;
  }
}

bool all_list(candidates tickets, const std::string& name, const scalar& value) {
  return std::ranges::all_of(tickets, [&](candidate member) {
    return value_list{member.ticket->find(name)}.contains(value);
  });
}

bool overlap_allows_group(const mode_rules& mode, candidates tickets) {
  return std::ranges::all_of(mode.overlap, [&](const std::string& name) {
    const value_list first{tickets.front().ticket->find(name)};
    const candidates others = tickets.subspan(1);
    if (first.empty()) {
      return std::ranges::none_of(others,
                                  [&](candidate other) { return other.ticket->find(name); });
    }
    return std::ranges::any_of(first,
                               [&](const scalar& value) { return all_list(others, name, value); });
  });
}

cluster_time overlap_allows_from(const mode_rules& mode, candidate a, candidate b) {
  return overlap_allows_group(mode, std::array{a, b}) ? always : never;
}

/// The shared values come in the order that the oldest ticket gave them.
void agree_on_overlap(const mode_rules& mode, candidates tickets, attribute_map& agreed) {
  const candidate oldest =
      std::ranges::min(tickets, {}, [](candidate member) { return member.ticket->serial; });
  for (const std::string& name : mode.overlap) {
    std::vector<scalar> shared;
    for (const scalar& value : value_list{oldest.ticket->find(name)}) {
      if (all_list(tickets, name, value) && std::ranges::count(shared, value) == 0) {
        shared.push_back(value);
      }
    }
    if (!shared.empty()) agreed.try_emplace(name, std::move(shared));
  }
}

}  // namespace

extern const hard_rule overlap_rule{
    .name = "overlap",
    .phrase = "the attributes that must overlap",
    .applies = [](const mode_rules& mode) { return !mode.overlap.empty(); },
    .validate = validate_overlap,
    .add_labels = add_overlap_labels,
    .allows_from = overlap_allows_from,
    .reads_only_extras = true,
    .allows_group = overlap_allows_group,
    .agree = agree_on_overlap,
};

}  // namespace greenroom
