#include "core/matching/rules/hard_rules.hpp"

#include <array>

namespace greenroom {

// Each is in its file in `rules/`.
extern const hard_rule allow_rule, same_rule, bands_rule, blocks_rule, crossplay_consent_rule,
    overlap_rule, distinct_rule, counts_rule, lapsing_same_rule, lapsing_bands_rule, rematch_rule,
    latency_rule, distance_rule, window_rule, team_size_rule, party_gap_rule, team_gap_rule,
    player_distance_rule, team_distance_rule, team_same_rule, team_distinct_rule, compare_rule;

namespace {

/// An explanation blames the first that objects, so those that never widen come first.
constexpr std::array every_hard_rule{&allow_rule,
                                     &same_rule,
                                     &bands_rule,
                                     &blocks_rule,
                                     &crossplay_consent_rule,
                                     &overlap_rule,
                                     &distinct_rule,
                                     &counts_rule,
                                     &lapsing_same_rule,
                                     &lapsing_bands_rule,
                                     &rematch_rule,
                                     &latency_rule,
                                     &distance_rule,
                                     &window_rule,
                                     &team_size_rule,
                                     &party_gap_rule,
                                     &team_gap_rule,
                                     &player_distance_rule,
                                     &team_distance_rule,
                                     &team_same_rule,
                                     &team_distinct_rule,
                                     &compare_rule};

}  // namespace

label label_of(const scalar* value) {
  return value == nullptr ? 0 : std::hash<scalar>{}(*value);
}

hard_rules::hard_rules(const mode_rules& mode, const hard_rule* without)
    : mode_{&mode}, all_{hard_rules_of(mode)} {
  std::erase(all_, without);
  for (const hard_rule* rule : all_) {
    if (rule->add_labels != nullptr) with_labels_.push_back(rule);
    if (rule->add_steps != nullptr) rule->add_steps(mode, steps_);
    if (rule->allows_group_from != nullptr) on_groups_.push_back(rule);
    if (rule->judge_teams != nullptr) on_teams_.push_back(rule);
    if (rule->allows_from == nullptr) continue;
    if (!rule->reads_only_extras) on_plain_pairs_.push_back(rule->allows_from);
    // Those that read extras are the slow ones.
    on_pairs_.insert(rule->reads_only_extras ? on_pairs_.end() : on_pairs_.begin(),
                     rule->allows_from);
  }
}

std::string hard_rules::key_of(const entrant& ticket) const {
  std::string key = broad_key_of(ticket);
  for (const hard_rule* rule : all_) {
    if (rule->add_to_key != nullptr && rule->agree == nullptr)
      rule->add_to_key(*mode_, ticket, key);
  }
  return key;
}

std::string hard_rules::broad_key_of(const entrant& ticket) const {
  std::string key;
  for (const hard_rule* rule : all_) {
    if (rule->add_to_key != nullptr && rule->agree != nullptr)
      rule->add_to_key(*mode_, ticket, key);
  }
  return key;
}

labellings hard_rules::labels_of(const entrant& ticket) const {
  labellings all;
  for (const hard_rule* rule : with_labels_) rule->add_labels(*mode_, ticket, all);
  for (labelling& each : all) {
    for (auto* labels : {&each.own, &each.sought}) {
      std::ranges::sort(*labels);
      labels->erase(std::unique(labels->begin(), labels->end()), labels->end());
    }
  }
  return all;
}

cluster_time hard_rules::allow_alone_from(const entrant& ticket, const match_ages& ages) const {
  cluster_time from = always;
  for (const hard_rule* rule : all_) {
    if (rule->allows_alone_from == nullptr) continue;
    from = std::max(from, rule->allows_alone_from(*mode_, ticket, ages.with(ticket.since)));
  }
  return from;
}

cluster_time hard_rules::allow_in(match_id match, candidate a, candidate b, match_ages ages) const {
  ages = ages.with(a.ticket->since).with(b.ticket->since);
  cluster_time from = always;
  for (const hard_rule* rule : all_) {
    if (rule->allows_in_match_from != nullptr) {
      from = std::max(from, rule->allows_in_match_from(*mode_, a, b, match));
    } else if (rule->allows_from != nullptr && rule->judge_teams == nullptr) {
      from = std::max(from, rule->allows_from(*mode_, a, b, ages));
    }
  }
  return from;
}

cluster_time hard_rules::allow_group_from(candidates group, const match_ages& ages) const {
  cluster_time from = always;
  for (const hard_rule* rule : on_groups_) {
    from = std::max(from, rule->allows_group_from(*mode_, group, ages));
  }
  return from;
}

const hard_rule* hard_rules::objection(const entrant& ticket, cluster_time now,
                                       match_ages ages) const {
  if (!ticket.details().waits_to_play) return nullptr;
  ages = ages.with(ticket.since);
  for (const hard_rule* rule : all_) {
    if (rule->allows_alone_from == nullptr) continue;
    if (rule->allows_alone_from(*mode_, ticket, ages) > now) return rule;
  }
  return nullptr;
}

const hard_rule* hard_rules::objection(candidate a, candidate b, cluster_time now,
                                       match_ages ages) const {
  ages = ages.with(a.ticket->since).with(b.ticket->since);
  const std::array alone{objection(*a.ticket, now, ages), objection(*b.ticket, now, ages)};
  for (const hard_rule* rule : all_) {
    if (std::ranges::count(alone, rule) > 0) return rule;
    if (rule->allows_from != nullptr && rule->allows_from(*mode_, a, b, ages) > now) return rule;
    if (rule->add_to_key == nullptr) continue;
    std::string ours;
    std::string theirs;
    rule->add_to_key(*mode_, *a.ticket, ours);
    rule->add_to_key(*mode_, *b.ticket, theirs);
    if (ours != theirs) return rule;
  }
  return nullptr;
}

const hard_rule* hard_rules::objection(candidates group, cluster_time now) const {
  for (const hard_rule* rule : on_groups_) {
    if (rule->allows_group_from(*mode_, group, ages_of(group)) > now) return rule;
  }
  return nullptr;
}

team_verdict hard_rules::judge(const match_teams& match, team_progress reached,
                               cluster_time now) const {
  team_verdict verdict{match, now};
  for (const hard_rule* rule : on_teams_) {
    if (rule->judges_once <= reached) rule->judge_teams(*mode_, verdict);
  }
  return verdict;
}

bool hard_rules::go_beyond_pairs() const {
  return has_team_rules() || std::ranges::any_of(all_, &hard_rule::is_kept_by_the_draft);
}

cluster_time hard_rules::next_change(const entrant& ticket, cluster_time now) const {
  cluster_time next = never;
  for (const wait_of whose : {wait_of::usual, wait_of::oldest, wait_of::newest}) {
    next = std::min(next, steps_.next(whose, ticket.since, now));
  }
  for (const hard_rule* rule : all_) {
    if (rule->next_change != nullptr) next = std::min(next, rule->next_change(*mode_, ticket, now));
  }
  return next;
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

std::span<const hard_rule* const> all_hard_rules() {
  return every_hard_rule;
}

}  // namespace greenroom
