#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/matching/rules/rule.hpp"
#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// The rules of one mode on who may share a match or a hall. Tickets may if they have one `key_of`,
/// every two are allowed, and so are the group and its teams.
///
/// Where a function takes `match_ages`, those are what is known of the match's other tickets.
class hard_rules {
public:
  /// The mode must outlive this. An explanation can ask what would be `without` some rule.
  explicit hard_rules(const mode_rules& mode, const hard_rule* without = nullptr);

  /// The class that rules such as `same` and `bands` put a ticket in.
  [[nodiscard]] std::string key_of(const entrant& ticket) const;
  /// The start of `key_of`: the part that a match's attributes record.
  [[nodiscard]] std::string broad_key_of(const entrant& ticket) const;

  /// Each list is sorted, and has no label twice.
  [[nodiscard]] labellings labels_of(const entrant& ticket) const;

  /// From when the ticket may play at all: `always`, a time, or `never`.
  [[nodiscard]] cluster_time allow_alone_from(const entrant& ticket, const match_ages& ages) const;

  /// From when two tickets of one key may be together, and each may play.
  [[nodiscard]] cluster_time allow_from(candidate a, candidate b, match_ages ages = {}) const {
    ages = ages.with(a.ticket->since).with(b.ticket->since);
    const bool is_plain = !a.ticket->extra && !b.ticket->extra;
    cluster_time from = always;
    for (const auto allows_from : is_plain ? on_plain_pairs_ : on_pairs_) {
      from = std::max(from, allows_from(*mode_, a, b, ages));
      if (from == never) return from;
    }
    if (is_plain) return from;
    for (const entrant* ticket : {a.ticket, b.ticket}) {
      if (ticket->details().waits_to_play) from = std::max(from, allow_alone_from(*ticket, ages));
    }
    return from;
  }

  /// The same for a newcomer to a running match and one who is there, who has been allowed to play.
  [[nodiscard]] cluster_time allow_in(match_id match, candidate a, candidate b,
                                      match_ages ages) const;

  /// From when the group may be together, by what pairs do not settle: a map that all list, say.
  [[nodiscard]] cluster_time allow_group_from(candidates group, const match_ages& ages) const;
  [[nodiscard]] bool has_group_rules() const { return !on_groups_.empty(); }

  /// The first rule that keeps the ticket from playing at `now`, or null.
  [[nodiscard]] const hard_rule* objection(const entrant& ticket, cluster_time now,
                                           match_ages ages = {}) const;
  /// The same for two tickets of any keys, and for a group.
  [[nodiscard]] const hard_rule* objection(candidate a, candidate b, cluster_time now,
                                           match_ages ages = {}) const;
  [[nodiscard]] const hard_rule* objection(candidates group, cluster_time now) const;

  /// What the rules between teams say, of those that can judge a match that is so far on.
  [[nodiscard]] team_verdict judge(const match_teams& match, team_progress reached,
                                   cluster_time now) const;
  [[nodiscard]] bool has_team_rules() const { return !on_teams_.empty(); }
  /// What these tickets add to the work of `judge`, in the steps of a search.
  [[nodiscard]] std::int64_t work_to_judge(candidates team) const {
    return std::ssize(team) * std::ssize(on_teams_) / 2;
  }
  /// Whether some rule waits for exactly that.
  [[nodiscard]] bool judge_once(team_progress reached) const {
    return std::ranges::find(on_teams_, reached, &hard_rule::judges_once) != on_teams_.end();
  }
  [[nodiscard]] bool are_worth_every_deal() const {
    return std::ranges::any_of(on_teams_, &hard_rule::is_worth_every_deal);
  }
  /// Whether some rule can refuse a match although every two of its tickets may meet.
  [[nodiscard]] bool go_beyond_pairs() const;

  [[nodiscard]] const wait_steps& steps() const { return steps_; }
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
  wait_steps steps_;
};

/// Those that apply to the mode, in the order in which they are blamed.
[[nodiscard]] std::vector<const hard_rule*> hard_rules_of(const mode_rules& mode);

/// The same, whether they apply or not.
[[nodiscard]] std::span<const hard_rule* const> all_hard_rules();

}  // namespace greenroom
