// The small languages inside a rule set's strings: property expressions, compound statements, and
// the targets of expansions.

#include <algorithm>
#include <tuple>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include "node/config/setting.hpp"
#include "tools/flexmatch/json_value.hpp"
#include "tools/flexmatch/rule_set.hpp"

namespace greenroom::flexmatch {
namespace {

constexpr int deepest_nesting = 64;
/// FlexMatch's longest timeout.
constexpr double longest_wait = 43'200;

/// Reads a string from the left, past any spaces.
class scanner {
public:
  explicit scanner(const json_value& given) : given_{given}, rest_{given.text()} {}

  /// Takes these characters if they come next, in any letter case.
  bool take(const std::string& expected) {
    skip_spaces();
    if (!absl::EqualsIgnoreCase(std::string{rest_.substr(0, expected.size())}, expected))
      return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  void expect(const std::string& expected) {
    if (!take(expected)) reject_here(fmt::format("\"{}\"", expected));
  }

  /// Up to one of `stops`, or the end.
  std::string take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    std::string word{absl::StripAsciiWhitespace(std::string{taken})};
    if (word.empty()) reject_here("a name");
    rest_.remove_prefix(taken.size());
    return word;
  }

  std::string take_bracketed() {
    expect("[");
    std::string inside = take_until("]");
    expect("]");
    return inside;
  }

  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) reject_here("nothing more");
  }

  void limit_depth(int depth) const {
    if (depth > deepest_nesting) given_.reject("is nested too deeply");
  }

  [[nodiscard]] const json_value& place() const { return given_; }

private:
  void skip_spaces() {
    while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
  }

  [[noreturn]] void reject_here(std::string_view wanted) const {
    given_.reject(fmt::format("{} is expected at character {}", wanted,
                              given_.text().size() - rest_.size() + 1));
  }

  const json_value& given_;
  std::string_view rest_;
};

term read_selection(scanner& in, const rule_set& set) {
  const std::string names = in.take_bracketed();
  term selected{.teams = teams_named(names, in.place(), set)};
  selected.is_by_team = selected.teams.size() > 1 || names == "*";
  if (!in.take(".")) {
    selected.is_something_else = true;
    return selected;
  }
  in.expect("players");
  if (in.take("[")) {
    in.expect("playerId");
    in.expect("]");
    selected.of = term::source::ids;
  } else if (in.take(".")) {
    in.expect("attributes");
    selected.of = term::source::attribute;
    selected.attribute = in.take_bracketed();
    if (!set.attributes.contains(selected.attribute)) {
      in.place().reject(
          fmt::format("playerAttributes does not declare {}", toml_string(selected.attribute)));
    }
  }
  return selected;
}

void apply_function(const std::string& name, term& to, const json_value& place,
                    const rule_set& set) {
  static const std::map<std::string, function> functions{
      {"avg", function::avg},      {"min", function::min},
      {"max", function::max},      {"sum", function::sum},
      {"count", function::count},  {"set_intersection", function::set_intersection},
      {"flatten", function::none}, {"median", function::none},
      {"stddev", function::none}};
  const auto found = functions.find(name);
  if (found == functions.end())
    place.reject(fmt::format("there is no function {}", toml_string(name)));
  if (to.is_something_else) return;
  const function asked = found->second;
  const attribute_type type = to.of == term::source::attribute
                                  ? set.attributes.at(to.attribute).type
                                  : attribute_type::string;
  const bool is_of_players = to.over_players == function::none;
  const bool has_lists =
      is_of_players && (type == attribute_type::list || type == attribute_type::map);

  if (name == "flatten") {
    to.is_something_else = has_lists && !to.is_by_team;
    if (is_of_players) to.is_by_team = false;
  } else if (asked == function::none || has_lists != (asked == function::set_intersection)) {
    to.is_something_else = true;
  } else if (is_of_players) {
    if (asked != function::count && !has_lists && type != attribute_type::number)
      place.reject(name + " needs numbers");
    to.over_players = asked;
  } else {
    to.is_something_else =
        !to.is_by_team || to.over_teams != function::none || asked == function::count;
    to.over_teams = asked;
  }
}

term read_nested(scanner& in, const rule_set& set, int depth) {
  in.limit_depth(depth);
  const std::string word = absl::AsciiStrToLower(in.take_until("([)"));
  if (word == "teams" || word == "team") return read_selection(in, set);
  in.expect("(");
  term inner = read_nested(in, set, depth + 1);
  in.expect(")");
  apply_function(word, inner, in.place(), set);
  return inner;
}

statement read_part(scanner& in, const rule_set& set, int depth) {
  in.limit_depth(depth);
  statement part{in.take_until("(),")};
  if (!in.take("(")) {
    if (std::ranges::count(set.rules, part.word, &rule::name) == 0) {
      in.place().reject(fmt::format("no earlier rule is named {}", toml_string(part.word)));
    }
    return part;
  }
  absl::AsciiStrToLower(&part.word);
  if (part.word != "and" && part.word != "or" && part.word != "xor" && part.word != "not") {
    in.place().reject(fmt::format("{} is not one of and, or, xor and not", toml_string(part.word)));
  }
  do {
    part.parts.push_back(read_part(in, set, depth + 1));
  } while (part.word != "not" && in.take(","));
  in.expect(")");
  return part;
}

void read_steps(const json_value& expansion, std::string_view property, stepped& into) {
  if (!into.steps.empty()) expansion.reject("repeats the target of an earlier expansion");
  std::optional<duration> last;
  for (const json_value* step : expansion.require("steps").items()) {
    const json_value& wait = step->require("waitTimeSeconds");
    const duration after = from_seconds(wait.number(0, longest_wait));
    const double value = read_property(property, step->require("value"));
    step->reject_unknown_keys();
    if (last && after <= *last) wait.reject("must be later than the step before it");
    last = after;
    after == 0ms ? void(into.start = value) : into.steps.push_back({after, value});
  }
}

void expand_teams(const json_value& expansion, const std::string& names,
                  const std::string& property, rule_set& set) {
  const json_value& target = expansion.require("target");
  const bool is_least = absl::EqualsIgnoreCase(property, "minPlayers");
  if (!is_least && !absl::EqualsIgnoreCase(property, "maxPlayers"))
    target.reject("must end in minPlayers or maxPlayers");
  for (const std::size_t index : teams_named(names, target, set)) {
    team& changed = set.teams[index];
    read_steps(expansion, is_least ? "minPlayers" : "maxPlayers",
               is_least ? changed.least : changed.most);
  }
}

void expand_rule(const json_value& expansion, const std::string& name, const std::string& property,
                 rule_set& set) {
  const json_value& target = expansion.require("target");
  const auto changed = std::ranges::find(set.rules, name, &rule::name);
  if (changed == set.rules.end())
    target.reject(fmt::format("there is no rule {}", toml_string(name)));
  std::vector<std::string_view> numbers = number_properties(changed->type);
  if (changed->number("referenceValue") != nullptr) numbers.emplace_back("referenceValue");
  for (const std::string_view known : numbers) {
    if (!absl::EqualsIgnoreCase(property, std::string{known})) continue;
    const stepped no_limit{known.starts_with("max") ? lifted : 0};
    return read_steps(expansion, known, changed->numbers.emplace(known, no_limit).first->second);
  }
  for (const std::string other :
       {"referenceValue", "operation", "measurements", "partyAggregation", "distanceReference",
        "sortAttribute", "sortDirection", "mapKey", "batchAttribute"}) {
    if (!absl::EqualsIgnoreCase(property, other)) continue;
    std::ignore = expansion.require("steps");
    return changed->other_expansions.push_back(other);
  }
  target.reject(fmt::format("that rule has no property {}", toml_string(property)));
}

}  // namespace

term read_term(const json_value& expression, const rule_set& set) {
  scanner in{expression};
  term read = read_nested(in, set, 0);
  in.expect_end();
  read.text = expression.text();
  return read;
}

statement read_statement(const json_value& given, const rule_set& set) {
  scanner in{given};
  statement read = read_part(in, set, 0);
  in.expect_end();
  return read;
}

void read_expansions(const json_value& list, rule_set& set) {
  for (const json_value* expansion : list.items()) {
    scanner in{expansion->require("target")};
    const bool is_of_teams = in.take("teams");
    if (!is_of_teams) in.expect("rules");
    const std::string names = in.take_bracketed();
    in.expect(".");
    (is_of_teams ? expand_teams : expand_rule)(*expansion, names, in.take_until(""), set);
    std::ignore = expansion->find("description");
    expansion->reject_unknown_keys();
  }
}

}  // namespace greenroom::flexmatch
