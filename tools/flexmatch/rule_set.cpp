#include "tools/flexmatch/rule_set.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "node/config/value_readers.hpp"
#include "tools/flexmatch/json_value.hpp"

namespace greenroom::flexmatch {
namespace {

constexpr std::size_t most_rules = 1000;

const std::string& read_name(const json_value& entry) {
  const json_value& name = entry.require("name");
  if (name.text().empty()) name.reject("must not be empty");
  return name.text();
}

attribute read_default(const json_value& given, attribute_type type) {
  if (type == attribute_type::number) return given.number(-largest_bound, largest_bound);
  if (type == attribute_type::string) return given.text();
  if (type == attribute_type::list) {
    std::vector<scalar> strings;
    for (const json_value* item : given.items()) strings.emplace_back(item->text());
    return strings;
  }
  number_map numbers;
  for (const json_value& entry : given.entries()) {
    numbers.entries[entry.key()] = entry.number(-largest_bound, largest_bound);
  }
  return numbers;
}

void read_declaration(const json_value& entry, rule_set& set) {
  using enum attribute_type;
  constexpr std::array types{number, string, list, map};
  declared_attribute declared{types.at(
      entry.require("type").one_of({"number", "string", "string_list", "string_number_map"}))};
  if (const json_value* given = entry.find("default"))
    declared.fallback = read_default(*given, declared.type);
  if (!set.attributes.emplace(read_name(entry), declared).second)
    entry.reject("repeats an attribute's name");
  std::ignore = entry.find("description");
  entry.reject_unknown_keys();
}

void read_team(const json_value& entry, rule_set& set) {
  const std::string& name = read_name(entry);
  const double most = entry.require("maxPlayers").whole(1, max_match_players);
  const double least = entry.require("minPlayers").whole(0, max_match_players);
  const json_value* quantity = entry.find("quantity");
  std::ignore = entry.find("description");
  entry.reject_unknown_keys();
  if (least > most) entry.reject("minPlayers is above maxPlayers");

  const int copies = quantity == nullptr ? 1 : quantity->whole(1, max_match_players);
  if (std::ranges::count(set.teams, name, &team::declared) > 0)
    entry.reject("repeats a team's name");
  for (int copy = 1; copy <= copies; ++copy) {
    std::string own = copies == 1 ? name : fmt::format("{}_{}", name, copy);
    if (std::ranges::count(set.teams, own, &team::name) > 0) entry.reject("repeats a team's name");
    set.teams.push_back({std::move(own), name, {least}, {most}});
  }
  double seats = 0;
  for (const team& each : set.teams) seats += each.most.start;
  if (seats > max_match_players)
    entry.reject(fmt::format("a match holds at most {} players", max_match_players));
}

void read_algorithm(const json_value& algorithm, rule_set& set) {
  const auto note_order = [&](std::string_view key, const std::vector<std::string_view>& words) {
    const json_value* given = algorithm.find(key);
    if (given != nullptr)
      set.ordering_keys.push_back(fmt::format("{} {}", key, words[given->one_of(words)]));
  };
  note_order("strategy", {"exhaustiveSearch", "balanced"});
  note_order("batchingPreference", {"random", "sorted", "largestPopulation", "fastestRegion"});
  note_order("backfillPriority", {"normal", "high", "low"});
  if (const json_value* names = algorithm.find("sortByAttributes")) {
    for (const json_value* name : names->items())
      set.sorted_by.push_back(read_attribute_name(*name, set));
    set.ordering_keys.emplace_back("sortByAttributes");
  }
  if (const json_value* name = algorithm.find("balancedAttribute")) {
    set.balanced_attribute = read_attribute_name(*name, set);
    if (set.attributes.at(set.balanced_attribute).type != attribute_type::number)
      name->reject("must name a number attribute");
  }
  if (const json_value* age = algorithm.find("expansionAgeSelection")) {
    set.age = age->one_of({"newest", "oldest"}) == 0 ? wait_of::newest : wait_of::oldest;
  }
  algorithm.reject_unknown_keys();
}

std::vector<const json_value*> items_under(const json_value& file, std::string_view key) {
  const json_value* list = file.find(key);
  return list == nullptr ? std::vector<const json_value*>{} : list->items();
}

}  // namespace

const std::string& read_attribute_name(const json_value& name, const rule_set& set) {
  if (!set.attributes.contains(name.text())) {
    name.reject(fmt::format("playerAttributes does not declare {}", toml_string(name.text())));
  }
  return name.text();
}

std::vector<std::size_t> teams_named(std::string_view names, const json_value& place,
                                     const rule_set& set) {
  std::set<std::size_t> found;
  for (const auto listed : absl::StrSplit(std::string{names}, ',')) {
    const std::string name{absl::StripAsciiWhitespace(listed)};
    bool is_known = false;
    for (std::size_t index = 0; index < set.teams.size(); ++index) {
      if (name != "*" && name != set.teams[index].name && name != set.teams[index].declared)
        continue;
      found.insert(index);
      is_known = true;
    }
    if (!is_known) place.reject(fmt::format("there is no team {}", toml_string(name)));
  }
  return {found.begin(), found.end()};
}

rule_set read_rule_set(const json_value& file) {
  if (file.find("RuleSets") != nullptr || file.find("RuleSetBody") != nullptr) {
    file.reject("this describes a rule set; save the text of its RuleSetBody as a file of its own");
  }
  rule_set set;
  const json_value& version = file.require("ruleLanguageVersion");
  if (version.text() != "1.0" && version.text() != "1") version.reject("must be \"1.0\"");
  if (const json_value* name = file.find("name")) set.name = name->text();
  std::ignore = file.find("description");

  for (const json_value* entry : items_under(file, "playerAttributes"))
    read_declaration(*entry, set);
  for (const json_value* entry : file.require("teams").items()) read_team(*entry, set);
  if (set.teams.empty()) file.require("teams").reject("needs a team");
  if (const json_value* algorithm = file.find("algorithm")) read_algorithm(*algorithm, set);
  for (const json_value* entry : items_under(file, "rules")) {
    if (set.rules.size() == most_rules)
      entry->reject(fmt::format("is past the {} rules that can be imported", most_rules));
    if (std::ranges::count(set.rules, read_name(*entry), &rule::name) > 0)
      entry->reject("repeats a rule's name");
    set.rules.push_back(read_rule(*entry, set));
  }
  if (const json_value* expansions = file.find("expansions")) read_expansions(*expansions, set);
  file.reject_unknown_keys();
  return set;
}

}  // namespace greenroom::flexmatch
