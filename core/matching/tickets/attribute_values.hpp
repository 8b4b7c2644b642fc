#pragma once

// How rules read the attributes of a ticket and of its players.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <absl/container/inlined_vector.h>

#include "core/matching/tickets/entrant.hpp"
#include "messages/overloaded.hpp"

namespace greenroom {

/// An attribute as a list: a single value is a list of one. A missing one is empty, as is a map.
class value_list {
public:
  explicit value_list(const attribute* value) {
    if (value == nullptr) return;
    std::visit(overloaded{[this](const std::vector<scalar>& list) { values_ = list; },
                          [](const number_map& /*map*/) {},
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

/// Null stands for leaving the attribute out, which is equal only to that.
[[nodiscard]] inline bool are_equal(const attribute* a, const attribute* b) {
  return a == nullptr || b == nullptr ? a == b : *a == *b;
}

/// For a sentence. Text is in quotes.
[[nodiscard]] std::string in_words(const scalar& value);
[[nodiscard]] std::string in_words(const attribute* value);

/// The player's own, or else the ticket's. Null if both leave it out.
[[nodiscard]] const attribute* find_attribute(const ticket_request& request, std::size_t player,
                                              const std::string& name);

/// One attribute of a ticket: a value for each player if any has their own, or else the ticket's
/// one. A null stands for leaving it out. It points into the ticket, and keeps the name.
class ticket_values {
public:
  ticket_values(const ticket_request& request, const std::string& name);
  ticket_values(const entrant& ticket, const std::string& name);

  [[nodiscard]] bool is_by_player() const { return is_by_player_; }
  [[nodiscard]] std::span<const attribute* const> each() const { return each_; }
  [[nodiscard]] const attribute* first() const { return each_.front(); }
  [[nodiscard]] bool are_all_equal() const {
    return std::ranges::all_of(each_, [&](const auto* one) { return are_equal(one, first()); });
  }

  /// Names the field of the value at that place in `each`.
  [[nodiscard]] validation_error refuse(std::size_t place, std::string_view problem) const;
  /// Refuses the first value that is no number. Unless it `is_needed`, one may be left out.
  [[nodiscard]] std::optional<validation_error> require_numbers(bool is_needed) const;

private:
  const std::string& name_;
  absl::InlinedVector<const attribute*, 4> each_;
  bool is_by_player_ = false;
};

/// What the numbers of some players come to.
struct number_summary {
  int count = 0;
  double sum = 0;
  double lowest = unreachable;
  double highest = -unreachable;

  void add(double number) {
    ++count;
    sum += number;
    lowest = std::min(lowest, number);
    highest = std::max(highest, number);
  }
  [[nodiscard]] double mean() const { return sum / count; }
};

/// In a rule on teams, this name reads the rating of a player who has no such attribute.
inline constexpr std::string_view rating_as_attribute = "rating";

/// Over the players of these tickets who have that number, added to `so_far`.
[[nodiscard]] number_summary numbers_of(candidates tickets, const std::string& name,
                                        number_summary so_far = {});

/// Refuses a ticket for which `numbers_of` would leave a player out.
[[nodiscard]] std::optional<validation_error> require_number(const ticket_request& request,
                                                             const std::string& name);

/// How far apart two figures are, less what adding numbers up can be wrong by. So a mean that lies
/// exactly on a bound is within it.
[[nodiscard]] inline double gap_between(double a, double b) {
  constexpr double rounding = 1e-13;
  return std::max(0.0, std::abs(a - b) - rounding * std::max({1.0, std::abs(a), std::abs(b)}));
}

}  // namespace greenroom
