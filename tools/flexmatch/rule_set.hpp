#pragma once

// A valid FlexMatch rule set, with its names resolved and its expansions put where they apply.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/attribute_rules.hpp"

namespace greenroom::flexmatch {

class json_value;

/// A number that an expansion may replace.
struct stepped {
  double start = 0;
  std::vector<bound_step> steps;  ///< Rising in time, all after zero.
};

struct team {
  std::string name;      ///< With its number, where there is a quantity.
  std::string declared;  ///< Without.
  stepped least;
  stepped most;
};

enum class function : std::uint8_t { none, avg, min, max, sum, count, set_intersection };

/// A property expression, such as `max(avg(teams[*].players.attributes[skill]))`.
struct term {
  enum class source : std::uint8_t { players, ids, attribute };

  std::string text;
  std::vector<std::size_t> teams;  ///< Sorted.
  source of = source::players;
  std::string attribute;
  bool is_by_team = false;  ///< There is a list or a figure for each of the teams.
  function over_players = function::none;
  function over_teams = function::none;
  bool is_something_else = false;  ///< It is valid, but these fields do not describe it.
};

enum class rule_type : std::uint8_t {
  distance,
  comparison,
  collection,
  batch_distance,
  latency,
  absolute_sort,
  distance_sort,
  compound
};
enum class collection_operation : std::uint8_t {
  intersection,
  contains,
  reference_intersection_count
};

/// A compound rule's statement.
struct statement {
  std::string word;  ///< "and", "or", "xor" or "not" if it has parts, and else a rule's name.
  std::vector<statement> parts;
};

struct rule {
  std::string name;
  rule_type type{};
  std::vector<term> measurements;
  std::optional<term> reference;               ///< If it is an expression.
  std::optional<std::vector<scalar>> strings;  ///< If it is one string, or a list.
  /// By FlexMatch's name, such as `maxDistance`; `referenceValue` too, if it is a number.
  std::map<std::string, stepped, std::less<>> numbers;
  std::vector<std::string> other_expansions;  ///< Properties that change, and are no numbers.
  relation is = relation::equal;
  collection_operation operation{};
  std::string attribute;          ///< Of a sort, or of a `batchDistance`.
  std::string party_aggregation;  ///< In lower case, or empty.
  statement says;

  /// Null if it has none.
  [[nodiscard]] const stepped* number(std::string_view property) const {
    const auto found = numbers.find(property);
    return found == numbers.end() ? nullptr : &found->second;
  }
};

struct rule_set {
  std::string name;
  std::map<std::string, declared_attribute> attributes;
  std::vector<team> teams;
  std::vector<rule> rules;
  wait_of age = wait_of::newest;
  std::string balanced_attribute;
  std::vector<std::string> sorted_by;
  std::vector<std::string> ordering_keys;  ///< Those of `algorithm` that only order candidates.
};

/// Throws `input_error`, naming the path.
[[nodiscard]] rule_set read_rule_set(const json_value& file);

// Its parts. Each takes the set as far as it has been read.
[[nodiscard]] rule read_rule(const json_value& given, const rule_set& set);
[[nodiscard]] term read_term(const json_value& expression, const rule_set& set);
[[nodiscard]] statement read_statement(const json_value& given, const rule_set& set);
void read_expansions(const json_value& list, rule_set& set);
[[nodiscard]] const std::string& read_attribute_name(const json_value& name, const rule_set& set);
/// The teams that a list such as `red, blue` or `*` names. `place` is rejected if there are none.
[[nodiscard]] std::vector<std::size_t> teams_named(std::string_view names, const json_value& place,
                                                   const rule_set& set);
/// The properties of such a rule that are numbers, but for `referenceValue`.
[[nodiscard]] std::vector<std::string_view> number_properties(rule_type type);
[[nodiscard]] double read_property(std::string_view property, const json_value& value);

}  // namespace greenroom::flexmatch
