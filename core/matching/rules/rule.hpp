#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "core/matching/rules/widening.hpp"
#include "core/matching/tickets/entrant.hpp"
#include "messages/overloaded.hpp"

namespace greenroom {

/// The teams of a match that is about to be made or added to, as in the mode. Some may be empty.
struct match_teams {
  struct team {
    candidates members;
    std::size_t playing = 0;  ///< How many of the first are there already, in a backfill.
  };
  absl::InlinedVector<team, 4> teams;

  /// From when the teams' `measure` differs by no more than `bound`, which widens with the oldest
  /// ticket's wait. Leavers can break any bound, so a backfill only must not make it worse.
  template <class Measure>
  [[nodiscard]] cluster_time within_from(const widening& bound, Measure measure) const {
    cluster_time oldest = never;
    const auto gap = [&](bool with_newcomers) {
      double lowest = unreachable;
      double highest = -unreachable;
      for (const team& side : teams) {
        const candidates members = with_newcomers ? side.members : side.members.first(side.playing);
        if (members.empty()) continue;
        const double value = measure(members);
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
        for (const candidate& member : members) oldest = std::min(oldest, member.ticket->since);
      }
      return std::max(0.0, highest - lowest);
    };
    const double after = gap(true);
    return after <= gap(false) ? always : includes_from(bound, after, oldest);
  }
};

/// A hash of a value. A collision only makes a search look at more tickets.
using label = std::uint64_t;

/// For one attribute: a ticket can meet only those who have a label that it seeks.
struct labelling {
  absl::InlinedVector<label, 4> own;
  absl::InlinedVector<label, 4> sought;  ///< None if it cannot say.
};
using labellings = absl::InlinedVector<labelling, 2>;

/// Null stands for leaving the attribute out.
[[nodiscard]] label label_of(const scalar* value);

/// A rule on who may share a match, or on how its teams may differ. It fills in the functions that
/// it needs. Those named `_from` give `always`, a time, or `never`, and waiting never takes back
/// what was allowed. docs/architecture.md has the recipe for a new one.
struct hard_rule {
  std::string_view name;    ///< Its key in the configuration, and in an explanation.
  std::string_view phrase;  ///< Its name in a sentence.

  bool (*applies)(const mode_rules&) = nullptr;

  /// Refuses a ticket that could never keep the rule. The other functions never see such a one.
  std::optional<validation_error> (*validate)(const mode_rules&, const ticket_request&) = nullptr;

  /// For a rule that sorts tickets into classes: adds bytes that are equal within a class.
  void (*add_to_key)(const mode_rules&, const entrant&, std::string& key) = nullptr;

  /// For a rule that can turn most tickets away: lets a search go straight to the others. Every
  /// ticket of a mode gets the same number of labellings, each with a label of its own.
  void (*add_labels)(const mode_rules&, const entrant&, labellings&) = nullptr;

  /// From when two tickets may share a match. Their order does not matter.
  cluster_time (*allows_from)(const mode_rules&, candidate, candidate) = nullptr;
  /// In its place when one of the two would join this running match, if that makes a difference.
  cluster_time (*allows_in_match_from)(const mode_rules&, candidate, candidate, match_id) = nullptr;
  /// Lets a search skip the rule for two tickets that have no `extras`.
  bool reads_only_extras = false;
  /// For a rule that gives way with time: when it next does for this ticket, or `never`. A hall
  /// waits for that, where a search has the times that pairs gave it.
  cluster_time (*next_change)(const mode_rules&, const entrant&, cluster_time now) = nullptr;

  /// For a rule that pairs do not settle. What it refuses stays refused when a ticket is added.
  bool (*allows_group)(const mode_rules&, candidates) = nullptr;

  /// For a rule between teams: from when it allows these.
  cluster_time (*allows_teams_from)(const mode_rules&, const match_teams&) = nullptr;
  /// Balancing the teams' ratings works towards it, so it is not asked until that is done.
  bool follows_balancing = false;

  /// Adds what the tickets of a match agree on.
  void (*agree)(const mode_rules&, candidates, attribute_map& agreed) = nullptr;
};

/// An attribute as a list: a single value is a list of one, and a missing one is empty.
class value_list {
public:
  explicit value_list(const attribute* value) {
    if (value == nullptr) return;
    std::visit(overloaded{[this](const std::vector<scalar>& list) { values_ = list; },
                          [this](const auto& single) {
                            values_ = {&single_.emplace(single), 1};
                          }},
               *value);
  }
  value_list(const value_list&) = delete;
  value_list& operator=(const value_list&) = delete;

  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] bool contains(const scalar& value) const {
    return std::ranges::find(values_, value) != values_.end();
  }
  [[nodiscard]] bool shares_with(const value_list& other) const {
    return std::ranges::any_of(values_, [&](const scalar& value) { return other.contains(value); });
  }

private:
  std::optional<scalar> single_;
  std::span<const scalar> values_;
};

/// Null if the request leaves it out.
[[nodiscard]] inline const attribute* find_attribute(const ticket_request& request,
                                                     const std::string& name) {
  const auto found = request.attributes.find(name);
  return found == request.attributes.end() ? nullptr : &found->second;
}

[[nodiscard]] inline validation_error bad_attribute(const std::string& name,
                                                    std::string_view problem) {
  const std::string field = "attributes." + name;
  return {field, field + ' ' += problem};
}

/// For a rule whose keys in `by_attribute` name numbers.
template <class Map>
[[nodiscard]] std::optional<validation_error> validate_numbers(const Map& by_attribute,
                                                               const ticket_request& request) {
  for (const auto& [name, unused] : by_attribute) {
    const attribute* value = find_attribute(request, name);
    if (value != nullptr && !std::holds_alternative<double>(*value)) {
      return bad_attribute(name, "must be a number");
    }
  }
  return std::nullopt;
}

}  // namespace greenroom
