#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/matching/rules/rule.hpp"
#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// The rules of one mode on who may share a match or a hall. Tickets may if they have one `key_of`,
/// every two are allowed, and so are the group and its teams.
class hard_rules {
public:
  /// The mode must outlive this.
  explicit hard_rules(const mode_rules& mode);

  /// The class that rules such as `same` and `bands` put a ticket in.
  [[nodiscard]] std::string key_of(const entrant& ticket) const;
  /// The start of `key_of`: the part that a match's attributes record.
  [[nodiscard]] std::string broad_key_of(const entrant& ticket) const;

  /// Each list is sorted, and has no label twice.
  [[nodiscard]] labellings labels_of(const entrant& ticket) const;

  /// From when two tickets of one key may be together: `always`, a time, or `never`.
  [[nodiscard]] cluster_time allow_from(candidate a, candidate b) const {
    cluster_time from = always;
    for (const auto allows_from :
         a.ticket->extra || b.ticket->extra ? on_pairs_ : on_plain_pairs_) {
      from = std::max(from, allows_from(*mode_, a, b));
      if (from == never) break;
    }
    return from;
  }

  /// The same for a running match.
  [[nodiscard]] cluster_time allow_in(match_id match, candidate a, candidate b) const;

  /// The first rule that keeps two tickets of any keys apart at `now`, or null.
  [[nodiscard]] const hard_rule* objection(candidate a, candidate b, cluster_time now) const;
  /// The same for what pairs do not settle, such as a map that all of them list.
  [[nodiscard]] const hard_rule* objection(candidates group) const;
  [[nodiscard]] bool has_group_rules() const { return !on_groups_.empty(); }

  /// From when these teams may play. Until they are balanced, rules that follow that are left out.
  [[nodiscard]] cluster_time allow_teams_from(const match_teams& match, bool is_balanced) const;
  [[nodiscard]] bool has_team_rules() const { return !on_teams_.empty(); }
  /// Whether only balanced teams can be judged.
  [[nodiscard]] bool needs_balancing() const;
  /// The rules that can refuse a match although every two of its tickets may meet, by name.
  [[nodiscard]] std::vector<std::string_view> beyond_pairs() const;

  /// When waiting next allows the ticket something new, or `never`.
  [[nodiscard]] cluster_time next_change(const entrant& ticket, cluster_time now) const;

  /// The attributes of a match of these tickets.
  [[nodiscard]] attribute_map agreed(candidates tickets) const;

private:
  using pair_rules = std::vector<decltype(hard_rule::allows_from)>;

  const mode_rules* mode_;
  std::vector<const hard_rule*> all_;
  pair_rules on_pairs_;
  pair_rules on_plain_pairs_;
  std::vector<const hard_rule*> with_labels_;
  std::vector<const hard_rule*> on_groups_;
  std::vector<const hard_rule*> on_teams_;
};

/// Those that apply to the mode, in the order in which they are blamed.
[[nodiscard]] std::vector<const hard_rule*> hard_rules_of(const mode_rules& mode);

/// A rule, or none, in one byte.
class rule_mark {
public:
  rule_mark() = default;
  explicit rule_mark(const hard_rule& rule);

  /// Null for none.
  [[nodiscard]] const hard_rule* get() const;

private:
  std::uint8_t number_ = 0;
};

}  // namespace greenroom
