#include "core/matching/hard_rules.hpp"

#include <array>

#include "core/matching/rules/rematch.hpp"

namespace greenroom {
namespace {

/// An explanation blames the first that objects, so those that never widen come first.
constexpr std::array every_hard_rule{
    &same_rule,    &bands_rule,    &blocks_rule, &crossplay_consent_rule,
    &overlap_rule, &distinct_rule, &counts_rule, &rematch_rule,
    &latency_rule, &distance_rule, &window_rule};

}  // namespace

hard_rules::hard_rules(const mode_rules& mode) : mode_{&mode}, all_{hard_rules_of(mode)} {
  for (const hard_rule* rule : all_) {
    if (rule->allows_from != nullptr && rule != &window_rule) on_particulars_.push_back(rule);
  }
}

std::string hard_rules::key_of(const entrant& ticket) const {
  std::string key;
  for (const hard_rule* rule : all_) {
    if (rule->add_to_key != nullptr) rule->add_to_key(*mode_, ticket, key);
  }
  return key;
}

std::string hard_rules::broad_key_of(const entrant& ticket) const {
  static_assert(every_hard_rule.front() == &same_rule);
  std::string key;
  same_rule.add_to_key(*mode_, ticket, key);
  return key;
}

cluster_time hard_rules::allow_in(match_id match, candidate a, candidate b) const {
  cluster_time from = mode_->window ? window_allows_from(*mode_, a, b) : always;
  for (const hard_rule* rule : on_particulars_) {
    from = std::max(from, rule == &rematch_rule ? rematch_allowed_from(*mode_, a, b, match)
                                                : rule->allows_from(*mode_, a, b));
  }
  return from;
}

bool hard_rules::allow_group(candidates tickets) const {
  return std::ranges::all_of(all_, [&](const hard_rule* rule) {
    return rule->allows_group == nullptr || rule->allows_group(*mode_, tickets);
  });
}

const hard_rule* hard_rules::objection(candidate a, candidate b, cluster_time now) const {
  for (const hard_rule* rule : all_) {
    if (rule->allows_from != nullptr && rule->allows_from(*mode_, a, b) > now) return rule;
    if (rule->add_to_key == nullptr) continue;
    std::string ours;
    std::string theirs;
    rule->add_to_key(*mode_, *a.ticket, ours);
    rule->add_to_key(*mode_, *b.ticket, theirs);
    if (ours != theirs) return rule;
  }
  return nullptr;
}

attribute_map hard_rules::agreed(candidates tickets) const {
  attribute_map values;
  for (const hard_rule* rule : all_) {
    if (rule->agree != nullptr) rule->agree(*mode_, tickets, values);
  }
  return values;
}

std::vector<const hard_rule*> hard_rules_of(const mode_rules& mode) {
  std::vector<const hard_rule*> rules{every_hard_rule.begin(), every_hard_rule.end()};
  std::erase_if(rules, [&](const hard_rule* rule) { return !rule->applies(mode); });
  return rules;
}

rule_mark::rule_mark(const hard_rule& rule)
    : number_{static_cast<std::uint8_t>(1 + std::ranges::find(every_hard_rule, &rule) -
                                        every_hard_rule.begin())} {}

const hard_rule* rule_mark::get() const {
  return number_ == 0 ? nullptr : every_hard_rule[number_ - 1U];
}

}  // namespace greenroom
