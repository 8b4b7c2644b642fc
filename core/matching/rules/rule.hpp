#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "core/matching/rules/condition.hpp"
#include "core/matching/rules/team_verdict.hpp"
#include "core/matching/rules/wait_steps.hpp"
#include "core/matching/tickets/attribute_values.hpp"
#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// A hash of a value. A collision only makes a search look at more tickets.
using label = std::uint64_t;

/// For one attribute: a ticket can meet only those who have a label that it seeks.
struct labelling {
  absl::InlinedVector<label, 4> own;
  absl::InlinedVector<label, 4> sought;  ///< None if it cannot say.
  bool is_teams_own = false;  ///< It says whom a ticket can have as team-mates, and no more.
};
using labellings = absl::InlinedVector<labelling, 2>;

/// Null stands for leaving the attribute out.
[[nodiscard]] label label_of(const scalar* value);

/// How far a match in the making must be before a rule between teams can judge it.
enum class team_progress : std::uint8_t {
  filling,   ///< What the rule refuses stays refused when a ticket is added.
  picked,    ///< It has all of its tickets, and who sits where makes no difference.
  dealt,     ///< They sit in teams.
  balanced,  ///< Balancing the teams' ratings works towards the rule, and has been done.
};

/// A rule on who may share a match, or on how its teams may differ. It fills in the functions that
/// it needs. Those named `_from` give `always`, a time, or `never`, and waiting never takes back
/// what was allowed. The `match_ages` that they get take in their tickets.
/// docs/architecture.md has the recipe for a new one.
struct hard_rule {
  std::string_view name;  ///< Its key in the configuration, and in an explanation.

  bool (*applies)(const mode_rules&) = nullptr;

  /// Adds each thing that it asks of a ticket that was taken, for explanations. It is called for
  /// every mode, and adds nothing for one without the key.
  void (*add_conditions)(const mode_rules&, condition_list&) = nullptr;

  /// Refuses a ticket that could never keep the rule. The other functions never see such a one.
  std::optional<validation_error> (*validate)(const mode_rules&, const ticket_request&) = nullptr;

  /// For a rule that sorts tickets into classes: adds bytes that are equal within a class.
  void (*add_to_key)(const mode_rules&, const entrant&, std::string& key) = nullptr;

  /// For a rule that can turn most tickets away: lets a search go straight to the others. Every
  /// ticket of a mode gets the same number of labellings, each with a label of its own.
  void (*add_labels)(const mode_rules&, const entrant&, labellings&) = nullptr;

  /// For a rule that gives way with time: adds its bounds and lapses.
  void (*add_steps)(const mode_rules&, wait_steps&) = nullptr;
  /// For one that does so at other times: when it next does for this ticket, or `never`. A hall
  /// waits for that, where a search has the times that pairs gave it.
  cluster_time (*next_change)(const mode_rules&, const entrant&, cluster_time now) = nullptr;

  /// From when the ticket may play at all, by its ping or by what lies between its own players.
  cluster_time (*allows_alone_from)(const mode_rules&, const entrant&, const match_ages&) = nullptr;

  /// From when two tickets may share a match. Their order does not matter.
  cluster_time (*allows_from)(const mode_rules&, candidate, candidate, const match_ages&) = nullptr;
  /// In its place when one of the two would join this running match, if that makes a difference.
  cluster_time (*allows_in_match_from)(const mode_rules&, candidate, candidate, match_id) = nullptr;
  /// Lets a search skip the rule for two tickets that have no `extras`.
  bool reads_only_extras = false;

  /// For a rule that pairs do not settle. What it refuses stays refused when a ticket is added.
  cluster_time (*allows_group_from)(const mode_rules&, candidates, const match_ages&) = nullptr;

  /// For a rule between teams. If it has `allows_from` too, that only spares a search the pairs
  /// that no teams could hold.
  void (*judge_teams)(const mode_rules&, team_verdict&) = nullptr;
  team_progress judges_once = team_progress::dealt;
  /// The deals that it allows may be few, and have nothing to do with ratings or with even sizes.
  bool is_worth_every_deal = false;
  /// For a rule that the search for teams keeps by itself.
  bool is_kept_by_the_draft = false;

  /// Adds what the tickets of a match agree on.
  void (*agree)(const mode_rules&, candidates, attribute_map& agreed) = nullptr;
};

/// Whether a ticket that breaks the rule can outwait it.
[[nodiscard]] inline bool may_lapse(const mode_rules& mode, const std::optional<lapse>& lapses) {
  return lapses && lapses->after < mode.timeout;
}

/// The `add_steps` of a rule whose key lists entries that may lapse.
template <auto List>
void add_lapses_of(const mode_rules& mode, wait_steps& steps) {
  for (const auto& entry : mode.*List) steps.add(entry.lapses);
}

/// The conditions of a list of `named_rule`s, or only of those that are `lapsing` or not. The
/// attribute's name ends the `demand`.
inline void add_named_conditions(const mode_rules& mode, std::vector<named_rule> mode_rules::*key,
                                 std::string_view demand, condition_list& all,
                                 std::optional<bool> lapsing = {}) {
  for (const named_rule& entry : mode.*key) {
    if (lapsing && *lapsing != entry.lapses.has_value()) continue;
    all.push_back({.demand = std::string{demand} + entry.attribute,
                   .attribute = entry.attribute,
                   .lapses = entry.lapses,
                   .lift = lift_entry(key, entry)});
  }
}

/// For a bound that only `judge_teams` reads. That sees who the oldest is, so a search need not
/// assume it; but newer tickets would stand in the way of those who have waited.
inline void add_if_by_newest(const widening& bound, wait_steps& steps) {
  if (bound.by == wait_of::newest) steps.add(bound);
}

[[nodiscard]] bool has_lapses(const auto& entries) {
  return std::ranges::any_of(entries, [](const auto& entry) { return entry.lapses.has_value(); });
}

/// The ticket whose values a match takes where its tickets need not agree.
[[nodiscard]] inline const entrant& oldest_of(candidates tickets) {
  return *std::ranges::min(tickets, {}, [](candidate one) { return one.ticket->serial; }).ticket;
}

}  // namespace greenroom
