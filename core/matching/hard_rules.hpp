#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/matching/entrant.hpp"
#include "core/matching/rules/rule.hpp"
#include "core/matching/rules/window.hpp"

namespace greenroom {

/// The rules of one mode on who may share a match or a hall, whichever teams they end up in.
/// Tickets may if they have one `key_of`, every two are allowed, and so is the group.
class hard_rules {
public:
  /// The mode must outlive this.
  explicit hard_rules(const mode_rules& mode);

  /// The class that `same` and `bands` put a ticket in.
  [[nodiscard]] std::string key_of(const entrant& ticket) const;

  /// The start of `key_of`: the part that a match's attributes record, which leaves out `bands`.
  [[nodiscard]] std::string broad_key_of(const entrant& ticket) const;

  /// From when two tickets of one key may be together: `always`, a time, or `never`.
  [[nodiscard]] cluster_time allow_from(candidate a, candidate b) const {
    cluster_time from = mode_->window ? window_allows_from(*mode_, a, b) : always;
    if (!a.ticket->rare && !b.ticket->rare) return from;
    for (const hard_rule* rule : on_particulars_) {
      if (from == never) break;
      from = std::max(from, rule->allows_from(*mode_, a, b));
    }
    return from;
  }

  /// The same for a running match. To have met in it keeps nobody from coming back to it.
  [[nodiscard]] cluster_time allow_in(match_id match, candidate a, candidate b) const;

  /// What pairs do not settle, such as a map that all of them list.
  [[nodiscard]] bool allow_group(candidates tickets) const;

  /// The first rule that keeps two tickets of any keys apart at `now`, or null.
  [[nodiscard]] const hard_rule* objection(candidate a, candidate b, cluster_time now) const;

  /// The attributes of a match of these tickets.
  [[nodiscard]] attribute_map agreed(candidates tickets) const;

private:
  const mode_rules* mode_;
  std::vector<const hard_rule*> all_;
  std::vector<const hard_rule*> on_particulars_;  ///< The rules on pairs, but for the window.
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
