#pragma once

// The keys of a mode that read attributes. docs/attributes.md says what each means.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/bounds.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

inline constexpr int max_match_players = 200;

/// In the order of the alternatives of `attribute`.
enum class attribute_type : std::uint8_t { flag, number, string, list, map };
enum class party_value : std::uint8_t { own, mean, min, max };

/// An attribute that every player of a mode has.
struct declared_attribute {
  attribute_type type = attribute_type::number;
  std::optional<attribute> fallback;     ///< Without one, it must be sent.
  party_value party = party_value::own;  ///< What each player of a party counts as having.

  bool operator==(const declared_attribute&) const = default;
  GREENROOM_FIELDS(type, fallback, party)
};

/// The values of one attribute that a mode, or a team, takes. What is empty asks for nothing.
struct value_filter {
  std::vector<scalar> only;
  std::vector<scalar> except;
  std::vector<scalar> any_of;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> above;
  std::optional<double> below;

  bool operator==(const value_filter&) const = default;
  GREENROOM_FIELDS(only, except, any_of, min, max, above, below)
};
using value_filters = std::map<std::string, value_filter>;

/// An entry of `same`, `distinct`, `team_same` or `team_distinct`.
struct named_rule {
  std::string attribute;
  std::optional<lapse> lapses;

  using short_form = std::string;
  [[nodiscard]] static named_rule from_short_form(short_form name) { return {std::move(name)}; }
  [[nodiscard]] std::optional<short_form> shortened() const {
    return lapses ? std::nullopt : std::optional{attribute};
  }

  bool operator==(const named_rule&) const = default;
  GREENROOM_FIELDS(attribute, lapses)
};

/// All players list at least `min` values in common.
struct shared_values_rule {
  std::string attribute;
  std::optional<lapse> lapses;
  std::uint16_t min = 1;
  std::string includes;  ///< If set, those are among each player's values of this attribute.

  using short_form = std::string;
  [[nodiscard]] static shared_values_rule from_short_form(short_form name) {
    return {std::move(name)};
  }
  [[nodiscard]] std::optional<short_form> shortened() const {
    return lapses || min != 1 || !includes.empty() ? std::nullopt : std::optional{attribute};
  }

  bool operator==(const shared_values_rule&) const = default;
  GREENROOM_FIELDS(attribute, lapses, min, includes)
};

struct band_rule {
  std::vector<double> cuts;  ///< Where each later band begins, rising.
  std::optional<lapse> lapses;

  using short_form = std::vector<double>;
  [[nodiscard]] static band_rule from_short_form(short_form list) { return {std::move(list)}; }
  [[nodiscard]] std::optional<short_form> shortened() const {
    return lapses ? std::nullopt : std::optional{cuts};
  }

  bool operator==(const band_rule&) const = default;
  GREENROOM_FIELDS(cuts, lapses)
};

/// How many players of a team, or of a match, may have one value of an attribute.
struct count_rule {
  std::string attribute;
  scalar value;
  std::uint16_t min = 0;
  std::uint16_t max = max_match_players;
  bool per_team = true;
  std::optional<lapse> lapses;
  std::string team;  ///< With `per_team`: the only one that it holds for, or empty for each.

  bool operator==(const count_rule&) const = default;
  GREENROOM_FIELDS(attribute, value, min, max, per_team, since<2>(lapses), since<2>(team))
};

/// The names of the attributes that say what a ticket plays on, and whom it will play with.
struct crossplay_rule {
  std::string platform = "platform";
  std::string allow = "crossplay";
  std::optional<lapse> lapses;

  bool operator==(const crossplay_rule&) const = default;
  GREENROOM_FIELDS(platform, allow, since<2>(lapses))
};

enum class figure_kind : std::uint8_t { constant, count, mean, min, max, sum };

/// A number that describes one team, or the whole match.
struct team_figure {
  figure_kind kind = figure_kind::constant;
  std::string team;  ///< Empty for the match.
  std::string attribute;
  double constant = 0;

  bool operator==(const team_figure&) const = default;
  GREENROOM_FIELDS(kind, team, attribute, constant)
};

enum class relation : std::uint8_t { less, at_most, equal, unequal, at_least, greater };

struct comparison_rule {
  team_figure left;
  relation is = relation::equal;
  team_figure right;
  std::optional<widening> within;  ///< In place of `is` and `lapses`.
  std::optional<lapse> lapses;

  bool operator==(const comparison_rule&) const = default;
  GREENROOM_FIELDS(left, is, right, within, lapses)
};

}  // namespace greenroom
