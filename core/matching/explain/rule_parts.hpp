#pragma once

#include <deque>
#include <string>

#include "core/matching/rules/hard_rules.hpp"
#include "core/matching/search/search.hpp"

namespace greenroom {

/// One condition of a mode, judged apart from the others. The rule's own functions do that, on a
/// mode in which it asks for nothing else, so an explanation cannot differ from a search.
class rule_part {
public:
  /// `of_rule` are all of the rule's conditions in the mode, and this is the one at `place`.
  rule_part(const mode_rules& mode, const hard_rule& rule, const condition_list& of_rule,
            std::size_t place);
  rule_part(const rule_part&) = delete;
  rule_part& operator=(const rule_part&) = delete;

  [[nodiscard]] std::string key() const { return std::string{rule_.name}; }
  [[nodiscard]] const condition& asks() const { return asks_; }

  // Each gives `always`, a time, or `never`.

  [[nodiscard]] cluster_time allows_alone_from(const entrant& ticket, const match_ages& ages) const;
  [[nodiscard]] cluster_time allows_from(candidate a, candidate b, match_ages ages = {}) const;
  [[nodiscard]] cluster_time allows_from(const team_split& match, cluster_time now) const;

  /// What its bound is held against in these teams. Empty unless they are beyond it.
  [[nodiscard]] std::optional<double> measure_of(const team_split& match, cluster_time now) const;

  /// When the wait began that counts for its bound.
  [[nodiscard]] cluster_time bound_since(const match_ages& ages) const {
    return ages.since(asks_.bound->by, ages.since(asks_.usual));
  }

  /// The mode, and its rules, as they would be without this part.
  [[nodiscard]] const mode_rules& lifted_mode() const { return lifted_mode_; }
  [[nodiscard]] const hard_rules& lifted_rules() const { return lifted_rules_; }

private:
  const hard_rule& rule_;
  condition asks_;
  mode_rules alone_;
  mode_rules lifted_mode_;
  hard_rules lifted_rules_;
};

/// In the order in which they are blamed.
[[nodiscard]] std::deque<rule_part> parts_of(const mode_rules& mode);

}  // namespace greenroom
