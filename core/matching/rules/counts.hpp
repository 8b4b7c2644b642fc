#pragma once

#include <absl/container/inlined_vector.h>

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// How many of a ticket's players the rule counts: those whose own attribute is or lists the value.
/// A list of the ticket's has a value for each player, and a single value stands for them all.
[[nodiscard]] int counted_players(const count_rule& rule, const entrant& ticket);

/// Those of a mode's `counts` that have not lapsed for some match.
class counts_in_force {
public:
  counts_in_force() = default;
  /// The mode must outlive this.
  counts_in_force(const mode_rules& mode, const match_ages& ages, cluster_time now);

  [[nodiscard]] auto begin() const { return rules_.begin(); }
  [[nodiscard]] auto end() const { return rules_.end(); }
  [[nodiscard]] std::size_t size() const { return rules_.size(); }
  [[nodiscard]] bool empty() const { return rules_.empty(); }
  /// When the next of them lapses, or `never`.
  [[nodiscard]] cluster_time next_lapse() const { return next_lapse_; }

  /// Whether these tickets keep the counts for that team, or with null for a match, if `spare` more
  /// players of any kind can join them.
  [[nodiscard]] bool are_kept(const team_rules* team, candidates tickets, int spare) const;

private:
  const mode_rules* mode_ = nullptr;
  absl::InlinedVector<const count_rule*, 2> rules_;
  cluster_time next_lapse_ = never;
};

/// Whether one player can count towards both: they are for one value, or the players have lists.
[[nodiscard]] bool may_share_players(const mode_rules& mode, const count_rule& one,
                                     const count_rule& other);

}  // namespace greenroom
