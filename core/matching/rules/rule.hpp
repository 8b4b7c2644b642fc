#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "core/matching/entrant.hpp"
#include "core/matching/widening.hpp"
#include "messages/overloaded.hpp"

namespace greenroom {

/// A rule on who may share a match. It fills in the functions that it needs. To add one, write a
/// file beside this, declare the rule below, and list it in hard_rules.cpp.
struct hard_rule {
  std::string_view name;    ///< Its key in the configuration, and in an explanation.
  std::string_view phrase;  ///< Its name in a sentence.

  bool (*applies)(const mode_rules&) = nullptr;

  /// Refuses a ticket that could never keep the rule. The other functions never see such a one.
  std::optional<misfit> (*vet)(const mode_rules&, const ticket_request&) = nullptr;

  /// For a rule that sorts tickets into classes: adds bytes that are equal within a class.
  void (*add_to_key)(const mode_rules&, const entrant&, std::string& key) = nullptr;

  /// From when two tickets may share a match: `always`, a time, or `never`. The order of the two
  /// does not matter, and waiting never takes back what was allowed. Only the window is asked about
  /// two tickets that have no `particulars`.
  cluster_time (*allows_from)(const mode_rules&, candidate, candidate) = nullptr;

  /// For a rule that pairs do not settle. What it refuses stays refused when a ticket is added.
  bool (*allows_group)(const mode_rules&, candidates) = nullptr;

  /// Adds what the tickets of a match agree on.
  void (*agree)(const mode_rules&, candidates, attribute_map& agreed) = nullptr;
};

extern const hard_rule bands_rule;
extern const hard_rule blocks_rule;
extern const hard_rule counts_rule;
extern const hard_rule crossplay_consent_rule;
extern const hard_rule distance_rule;
extern const hard_rule distinct_rule;
extern const hard_rule latency_rule;
extern const hard_rule overlap_rule;
extern const hard_rule rematch_rule;
extern const hard_rule same_rule;
extern const hard_rule window_rule;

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

[[nodiscard]] inline misfit bad_attribute(const std::string& name, std::string_view problem) {
  const std::string field = "attributes." + name;
  return {field, field + ' ' += problem};
}

/// For a rule whose keys in `by_attribute` name numbers.
template <class Map>
[[nodiscard]] std::optional<misfit> vet_numbers(const Map& by_attribute,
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
