#include "evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <utility>

namespace greenroom::flexmatch_test {

using nlohmann::json;

constexpr double rounding = 1e-9;

/// A number, a string or a list. How deep the lists go is known from the expression.
struct datum {
  double number = 0;
  std::string text;
  std::vector<datum> items;
};

datum datum_of(const json& given) {
  if (given.is_number()) return {.number = given.get<double>()};
  if (given.is_string()) return {.text = given.get<std::string>()};
  datum list;
  for (const json& item : given) list.items.push_back(datum_of(item));
  return list;
}

datum datum_of(const attribute& given) {
  if (const auto* number = std::get_if<double>(&given)) return {.number = *number};
  if (const auto* text = std::get_if<std::string>(&given)) return {.text = *text};
  datum list;
  for (const scalar& item : std::get<std::vector<scalar>>(given)) {
    list.items.push_back({.text = std::get<std::string>(item)});
  }
  return list;
}

/// All that lies `levels` lists down.
std::vector<const datum*> inside(const datum& whole, int levels) {
  if (levels < 0) throw std::invalid_argument{"a list is needed"};
  if (levels == 0) return {&whole};
  std::vector<const datum*> found;
  for (const datum& item : whole.items) {
    for (const datum* part : inside(item, levels - 1)) found.push_back(part);
  }
  return found;
}

bool has_text(const datum& list, const std::string& text) {
  return std::ranges::count(list.items, text, &datum::text) > 0;
}

datum common_to(const std::vector<datum>& lists) {
  datum common = lists.empty() ? datum{} : lists.front();
  for (const datum& list : lists) {
    std::erase_if(common.items, [&](const datum& item) { return !has_text(list, item.text); });
  }
  return common;
}

/// Applies the function to each list that lies `levels` down. False if one has no result.
bool reduce(std::string_view function, datum& list, int levels) {
  if (levels > 0) {
    return std::ranges::all_of(list.items,
                               [&](datum& item) { return reduce(function, item, levels - 1); });
  }
  const std::vector<datum> items = std::exchange(list.items, {});
  for (const datum& item : items) list.number += function == "count" ? 1 : item.number;
  if (function == "set_intersection") list = common_to(items);
  if (function == "count" || function == "sum" || function == "set_intersection") return true;
  if (items.empty()) return false;
  if (function == "avg") list.number /= static_cast<double>(items.size());
  if (function == "min") list = std::ranges::min(items, {}, &datum::number);
  if (function == "max") list = std::ranges::max(items, {}, &datum::number);
  if (function == "median" || function == "stddev") throw std::invalid_argument{"not supported"};
  return true;
}

bool compares(const datum& left, std::string_view operation, const datum& right) {
  if (left.text == right.text && std::abs(left.number - right.number) <= rounding) {
    return operation == "=" || operation == "<=" || operation == ">=";
  }
  return operation == "!=" || operation.front() == (left.number < right.number ? '<' : '>');
}

/// `head(arguments)`, or a word alone. Expressions and statements both have this form.
struct call {
  std::string head;
  std::vector<call> arguments;
};

call take_call(std::string_view& text) {
  call taken;
  for (bool in_brackets = false; !text.empty(); text.remove_prefix(1)) {
    const char next = text.front();
    if (next == '(' || next == ')' || (next == ',' && !in_brackets)) break;
    if (next == '[' || next == ']') in_brackets = next == '[';
    if (next != ' ') taken.head += next;
  }
  if (!text.starts_with('(')) return taken;
  do {
    text.remove_prefix(1);
    taken.arguments.push_back(take_call(text));
  } while (text.starts_with(','));
  text.remove_prefix(std::min(text.find_first_not_of(' ', 1), text.size()));
  return taken;
}

call parse_call(std::string_view text) {
  return take_call(text);
}

/// What stands between `opening` and the next `]`, or nothing.
std::string bracketed(const std::string& text, const std::string& opening) {
  const std::size_t start = text.find(opening);
  if (start == std::string::npos) return {};
  return text.substr(start + opening.size(), text.find(']', start) - start - opening.size());
}

bool is_named(const std::string& names, const std::string& name, const std::string& declared) {
  const std::string list = "," + names + ",";
  return names == "*" || list.find("," + name + ",") != std::string::npos ||
         list.find("," + declared + ",") != std::string::npos;
}

class expression {
public:
  int depth = 0;  ///< Of the lists in its value.

  expression(const json& given, const json& rule_set) {
    if (!given.is_string() || bracketed(given, "teams[").empty()) {
      constant_ = datum_of(given);
      depth = given.is_array() ? 1 : 0;
    } else {
      read(parse_call(given.get<std::string>()), rule_set);
    }
  }

  /// Empty if it takes the avg, min or max of nothing.
  [[nodiscard]] std::optional<datum> value_in(const candidate_match& match) const {
    if (teams_.empty()) return constant_;
    datum value;
    for (const std::string& team : teams_) {
      datum& list = is_by_team_ ? value.items.emplace_back() : value;
      for (const placed_player& placed : match.players) {
        if (placed.team == team) list.items.push_back(value_of(placed));
      }
    }
    for (const auto& [function, levels] : functions_) {
      if (function == "flatten") {
        for (const datum& list : std::exchange(value.items, {})) {
          value.items.insert(value.items.end(), list.items.begin(), list.items.end());
        }
      } else if (!reduce(function, value, levels)) {
        return std::nullopt;
      }
    }
    return value;
  }

  [[nodiscard]] datum value_of(const placed_player& placed) const {
    const player_request& player = placed.ticket->players.at(placed.player);
    if (attribute_.empty()) return {.text = player.id};
    const auto own = player.attributes.find(attribute_);
    return own == player.attributes.end() ? constant_ : datum_of(own->second);
  }

private:
  void read(const call& given, const json& rule_set) {
    if (!given.arguments.empty()) {
      read(given.arguments.front(), rule_set);
      if (given.head == "flatten" && depth < 2) return;
      const int needed = given.head == "set_intersection" ? 2 : 1;
      if (depth < needed) throw std::invalid_argument{given.head + " needs a deeper list"};
      functions_.emplace_back(given.head, depth-- - needed);
      return;
    }
    const std::string names = bracketed(given.head, "teams[");
    for (const json& team : rule_set.at("teams")) {
      if (is_named(names, team.at("name"), team.at("declared"))) teams_.push_back(team["name"]);
    }
    is_by_team_ = names != teams_.at(0);
    depth = is_by_team_ ? 2 : 1;
    attribute_ = bracketed(given.head, "attributes[");
    for (const json& declared : rule_set.value("playerAttributes", json::array())) {
      if (declared.at("name") != attribute_) continue;
      if (declared.at("type") == "string_list") ++depth;
      constant_ = datum_of(declared.value("default", json{}));
    }
  }

  datum constant_;  ///< Or the attribute's default.
  std::vector<std::string> teams_;
  bool is_by_team_ = false;
  std::string attribute_;  ///< Empty for the players' ids.
  std::vector<std::pair<std::string, int>>
      functions_;  ///< Innermost first, with `reduce`'s levels.
};

class parsed_rule {
public:
  parsed_rule(const json& given, const json& rule_set)
      : type_{given.at("type").get<std::string>()},
        operation_{given.value("operation", given.value("partyAggregation", "avg"))},
        lowest_{given.value("minDistance", given.value("minCount", 0.0))},
        highest_{given.value("maxLatency",
                             given.value("maxDistance", given.value("maxCount", HUGE_VAL)))} {
    if (given.contains("distanceReference")) throw std::invalid_argument{"no distanceReference"};
    if (given.contains("referenceValue")) reference_.emplace(given["referenceValue"], rule_set);
    if (given.contains("measurements")) {
      const json& measured = given["measurements"];
      measured_.emplace(measured.is_array() ? measured.at(0) : measured, rule_set);
    } else if (type_ == "batchDistance") {
      measured_.emplace("teams[*].players.attributes[" + given.value("batchAttribute", "") + "]",
                        rule_set);
    }
  }

  [[nodiscard]] bool allows(const candidate_match& match) const {
    if (type_ == "absoluteSort" || type_ == "distanceSort") return true;
    if (type_ == "latency") return allows_pings(match);
    if (type_ == "batchDistance") return allows_batch(match);
    const auto measured = measured_.value().value_in(match);
    const auto reference = reference_ ? reference_->value_in(match) : datum{};
    if (!measured || !reference) return false;
    if (type_ == "collection") {
      return std::ranges::all_of(inside(*measured, measured_->depth - 2), [&](const datum* lists) {
        return allows_lists(lists->items, *reference);
      });
    }
    if (!reference_) {
      return std::ranges::all_of(inside(*measured, measured_->depth - 1),
                                 [&](const datum* list) { return allows_pairs(list->items); });
    }
    for (const datum* right : inside(*reference, reference_->depth)) {
      for (const datum* left : inside(*measured, measured_->depth)) {
        if (type_ == "distance" ? !in_range(std::abs(left->number - right->number))
                                : !compares(*left, operation_, *right)) {
          return false;
        }
      }
    }
    return true;
  }

private:
  [[nodiscard]] bool in_range(auto figure) const {
    const auto number = static_cast<double>(figure);
    return number >= lowest_ - rounding && number <= highest_ + rounding;
  }

  [[nodiscard]] bool allows_pings(const candidate_match& match) const {
    return std::ranges::all_of(match.players, [&](const placed_player& placed) {
      const auto& pings = placed.ticket->players.at(placed.player).latency;
      const auto ping = pings.find(std::string{match.region});
      return ping != pings.end() && in_range(ping->second);
    });
  }

  /// A string's number is 0, and a number's text is empty, so both checks suit both types.
  [[nodiscard]] bool allows_batch(const candidate_match& match) const {
    const std::string text = measured_->value_of(match.players.front()).text;
    std::map<const ticket_request*, datum> parties;
    for (const placed_player& placed : match.players) {
      if (parties[placed.ticket].items.emplace_back(measured_->value_of(placed)).text != text)
        return false;
    }
    std::set<double> figures;
    for (auto& [ticket, party] : parties) {
      reduce(operation_, party, 0);
      figures.insert(party.number);
    }
    return in_range(*figures.rbegin() - *figures.begin());
  }

  [[nodiscard]] bool allows_lists(const std::vector<datum>& lists, const datum& reference) const {
    if (operation_ == "intersection") return in_range(common_to(lists).items.size());
    if (operation_ == "contains") {
      return in_range(std::ranges::count_if(
          lists, [&](const datum& list) { return has_text(list, reference.text); }));
    }
    return std::ranges::all_of(lists, [&](const datum& list) {
      return in_range(common_to({list, reference}).items.size());
    });
  }

  [[nodiscard]] bool allows_pairs(const std::vector<datum>& values) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (!compares(values[i], operation_, values[j])) return false;
      }
    }
    return true;
  }

  std::string type_;
  std::string operation_;  ///< For `batchDistance`, the party's aggregation.
  double lowest_;
  double highest_;
  std::optional<expression> measured_;
  std::optional<expression> reference_;
};

duration start_of(const json& step) {
  return duration{std::llround(1000 * step.at("waitTimeSeconds").get<double>())};
}

/// The rule set with each copy of a team listed, and with the steps that are due written in.
json expanded(json rule_set, duration age) {
  for (const json& team : std::exchange(rule_set.at("teams"), json::array())) {
    const std::string name = team.at("name");
    for (int copy = 1, copies = team.value("quantity", 1); copy <= copies; ++copy) {
      rule_set["teams"].emplace_back(team).update(
          {{"declared", name}, {"name", copies > 1 ? name + "_" + std::to_string(copy) : name}});
    }
  }
  for (const json& expansion : rule_set.value("expansions", json::array())) {
    const std::string target = parse_call(expansion.value("target", "")).head;
    for (json& part : rule_set.at(target.substr(0, target.find('[')))) {
      if (!is_named(bracketed(target, "["), part.at("name"), part.value("declared", ""))) continue;
      for (const json& step : expansion.at("steps")) {
        if (age >= start_of(step)) part[target.substr(target.rfind('.') + 1)] = step.at("value");
      }
    }
  }
  return rule_set;
}

struct evaluator::stage {
  explicit stage(const json& rule_set) {
    for (const json& team : rule_set.at("teams")) {
      teams.push_back({team.at("name"), team.at("minPlayers"), team.at("maxPlayers")});
    }
    for (const json& given : rule_set.value("rules", json::array())) {
      const std::string name = given.at("name");
      if (given.at("type") == "compound") {
        enforced[name] = parse_call(given.value("statement", ""));
        release_members(enforced[name]);
      } else {
        rules.try_emplace(name, given, rule_set);
        enforced[name] = {name};
      }
    }
  }

  void release_members(const call& statement) {
    if (statement.arguments.empty()) enforced.erase(statement.head);
    for (const call& part : statement.arguments) release_members(part);
  }

  [[nodiscard]] bool is_true(const call& statement, const candidate_match& match) const {
    if (statement.arguments.empty()) return rules.at(statement.head).allows(match);
    const auto holding = std::ranges::count_if(
        statement.arguments, [&](const call& part) { return is_true(part, match); });
    if (statement.head == "and") return holding == std::ssize(statement.arguments);
    if (statement.head == "or") return holding > 0;
    return holding == (statement.head == "xor" ? 1 : 0);
  }

  std::vector<team_limits> teams;
  std::map<std::string, parsed_rule> rules;
  std::map<std::string, call> enforced;  ///< By name. A plain rule's statement is its name.
};

evaluator::evaluator(const json& rule_set)
    : ages_by_oldest_{rule_set.value("/algorithm/expansionAgeSelection"_json_pointer, "") ==
                      "oldest"} {
  for (const json& declared : rule_set.value("playerAttributes", json::array())) {
    if (!declared.contains("default")) required_attributes_.push_back(declared.at("name"));
  }
  stages_[duration{}];
  for (const json& expansion : rule_set.value("expansions", json::array())) {
    for (const json& step : expansion.at("steps")) stages_[start_of(step)];
  }
  for (auto& [age, from_then] : stages_)
    from_then = std::make_shared<stage>(expanded(rule_set, age));
}

const evaluator::stage& evaluator::stage_at(duration age) const {
  return *std::prev(stages_.upper_bound(age))->second;
}

const std::vector<team_limits>& evaluator::teams_at(duration age) const {
  return stage_at(age).teams;
}

std::optional<std::string> evaluator::fault_in(const candidate_match& match) const {
  if (match.players.empty()) return "no players";
  const auto [newest, oldest] = std::ranges::minmax(match.players, {}, &placed_player::waited);
  const stage& now = stage_at(ages_by_oldest_ ? oldest.waited : newest.waited);

  std::size_t in_teams = 0;
  for (const team_limits& team : now.teams) {
    const std::size_t size = std::ranges::count(match.players, team.name, &placed_player::team);
    if (size < team.min_players || size > team.max_players) return "team " + team.name;
    in_teams += size;
  }
  if (in_teams != match.players.size()) return "unknown team";
  for (const placed_player& placed : match.players) {
    const auto together = std::ranges::count_if(match.players, [&](const placed_player& other) {
      return other.ticket == placed.ticket && other.team == placed.team;
    });
    if (together != std::ssize(placed.ticket->players)) return "party";
    for (const std::string& name : required_attributes_) {
      if (!placed.ticket->players.at(placed.player).attributes.contains(name))
        return "attribute " + name;
    }
  }
  for (const auto& [name, statement] : now.enforced) {
    if (!now.is_true(statement, match)) return "rule " + name;
  }
  return std::nullopt;
}

}  // namespace greenroom::flexmatch_test
