// The keys that declare attributes, filter them, and hold them between players.

#include <algorithm>

#include <fmt/format.h>

#include "core/counted.hpp"
#include "core/matching/rules/counts.hpp"
#include "node/config/value_readers.hpp"

namespace greenroom {
namespace {

constexpr std::size_t most_declarations = 64;
constexpr std::uint64_t most_shared_values = 256;

/// A list, or one entry.
std::span<const setting> items_of(const setting& value) {
  return value.is_list() ? std::span<const setting>{value.list()} : std::span{&value, 1};
}

std::vector<scalar> read_scalars(const setting& value) {
  std::vector<scalar> values;
  for (const setting& item : items_of(value)) values.push_back(item.any_scalar());
  return values;
}

attribute read_default(const setting& value) {
  if (value.is_list()) return read_scalars(value);
  if (!value.is_table())
    return std::visit([](const auto& held) { return attribute{held}; }, value.any_scalar());
  number_map numbers;
  for (const setting& entry : value.entries()) {
    numbers.entries[entry.key()] = entry.number(-largest_bound, largest_bound);
  }
  return numbers;
}

declared_attribute read_declaration(const setting& value) {
  const setting* fallback = value.is_table() ? value.find("default") : &value;
  declared_attribute declared;
  if (fallback != nullptr) {
    declared.fallback = read_default(*fallback);
    declared.type = static_cast<attribute_type>(declared.fallback->index());
  }
  if (!value.is_table()) return declared;

  const setting* type = value.find("type");
  const setting* party = value.find("party");
  value.reject_unknown_keys();
  if (type == nullptr && fallback == nullptr) value.reject("needs a type or a default");
  if (type != nullptr) {
    const auto named = static_cast<attribute_type>(type->one_of(toml_value::attribute_types()));
    if (fallback != nullptr && named != declared.type) fallback->reject("is of another type");
    declared.type = named;
  }
  if (party != nullptr) {
    if (declared.type != attribute_type::number) party->reject("is only for a number");
    declared.party = static_cast<party_value>(party->one_of(toml_value::party_values()));
  }
  return declared;
}

value_filter read_filter(const setting& value) {
  const auto some_of = [](const setting* list) {
    if (list == nullptr) return std::vector<scalar>{};
    if (items_of(*list).empty()) list->reject("needs a value");
    return read_scalars(*list);
  };
  if (!value.is_table()) return {.only = some_of(&value)};
  const auto limit = [&](const char* key) -> std::optional<double> {
    const setting* given = value.find(key);
    if (given == nullptr) return std::nullopt;
    return given->number(-largest_bound, largest_bound);
  };
  value_filter filter{some_of(value.find("only")),
                      some_of(value.find("except")),
                      some_of(value.find("any_of")),
                      limit("min"),
                      limit("max"),
                      limit("above"),
                      limit("below")};
  value.reject_unknown_keys();
  if (filter == value_filter{})
    value.reject("needs only, except, any_of, min, max, above or below");
  return filter;
}

/// Each entry is an attribute's name, or a table that `read_more` may take further keys from.
template <class Rule>
std::vector<Rule> read_entries(const setting& list, auto read_more) {
  std::vector<Rule> rules;
  for (const setting& item : items_of(list)) {
    Rule rule{(item.is_table() ? item.require("attribute") : item).name()};
    if (item.is_table()) {
      rule.lapses = read_lapse(item);
      read_more(item, rule);
      item.reject_unknown_keys();
    }
    if (std::ranges::count(rules, rule) > 0)
      item.reject(fmt::format("repeats \"{}\"", rule.attribute));
    rules.push_back(std::move(rule));
  }
  return rules;
}

count_rule read_count(const setting& entry, const mode_rules& mode) {
  const setting* least = entry.find("min");
  const setting* most = entry.find("max");
  const setting* per = entry.find("per");
  const setting* team = entry.find("team");
  count_rule rule{.attribute = entry.require("attribute").name(),
                  .value = entry.require("value").any_scalar(),
                  .lapses = read_lapse(entry)};
  entry.reject_unknown_keys();

  if (least == nullptr && most == nullptr) entry.reject("needs min or max");
  if (least != nullptr) rule.min = least->players(0);
  if (most != nullptr) rule.max = most->players(0);
  if (per != nullptr) rule.per_team = per->one_of({"team", "match"}) == 0;
  if (rule.min > rule.max) entry.reject("can never make a match: min is above max");
  if (team == nullptr) return rule;
  const team_rules& named = read_team_name(*team, mode);
  rule.team = named.name;
  if (!rule.per_team) team->reject("names one team, and per says the match");
  if (rule.min > named.max && !rule.lapses)
    entry.reject(
        fmt::format("can never make a match: the team has {}", counted(named.max, "seat")));
  return rule;
}

/// Holds the newest count against those before it, unless it lapses or is for one team. Where a
/// player has one value of an attribute, the minimums for its values need a seat each.
void check_last_count(const setting& entry, const mode_rules& mode) {
  const count_rule& last = mode.counts.back();
  if (last.lapses || !last.team.empty()) return;
  const auto teams = static_cast<int>(mode.teams.size());
  const auto in_match = [&](const count_rule& rule, int bound) {
    return rule.per_team ? bound * teams : bound;
  };
  int needed_in_team = 0;
  std::map<scalar, int> needed_in_match;
  for (const count_rule& rule : mode.counts) {
    if (rule.attribute != last.attribute || rule.lapses || !rule.team.empty()) continue;
    if (rule.value != last.value && may_share_players(mode, rule, last)) continue;
    if (rule.value == last.value && &rule != &last) {
      if (rule.per_team == last.per_team) entry.reject("repeats an earlier count");
      if (in_match(rule, rule.min) > in_match(last, last.max) ||
          in_match(last, last.min) > in_match(rule, rule.max)) {
        entry.reject("can never make a match: the counts per team and per match contradict");
      }
    }
    if (rule.per_team) needed_in_team += rule.min;
    int& needed = needed_in_match[rule.value];
    needed = std::max(needed, in_match(rule, rule.min));
  }

  const team_rules& smallest = *std::ranges::min_element(mode.teams, {}, &team_rules::max);
  if (needed_in_team > smallest.max) {
    entry.reject(fmt::format("can never make a match: the counts need {} players in a team of {}",
                             needed_in_team, smallest.max));
  }
  int needed = 0;
  for (const auto& [value, players] : needed_in_match) needed += players;
  if (needed > seats_of(mode)) {
    entry.reject(fmt::format("can never make a match: the counts need {} players in a match of {}",
                             needed, seats_of(mode)));
  }
}

}  // namespace

std::map<std::string, declared_attribute> read_declarations(const setting& table) {
  if (table.entries().size() > most_declarations) {
    table.reject(fmt::format("a mode declares at most {} attributes", most_declarations));
  }
  std::map<std::string, declared_attribute> declared;
  for (const setting& entry : table.entries()) declared[entry.key()] = read_declaration(entry);
  return declared;
}

void require_number_type(const setting& place, const std::string& name, const mode_rules& mode) {
  const auto declared = mode.attributes.find(name);
  if (declared != mode.attributes.end() && declared->second.type != attribute_type::number) {
    place.reject(
        fmt::format("needs a number, and attributes declares \"{}\" as something else", name));
  }
}

value_filters read_filters(const setting& table) {
  value_filters filters;
  for (const setting& entry : table.entries()) filters[entry.key()] = read_filter(entry);
  return filters;
}

bool is_impossible(const value_filter& filter) {
  const auto is_excepted = [&](const scalar& value) {
    return std::ranges::count(filter.except, value) > 0;
  };
  return (!filter.only.empty() && std::ranges::all_of(filter.only, is_excepted)) ||
         std::max(filter.min.value_or(-lifted), filter.above.value_or(-lifted)) >
             std::min(filter.max.value_or(lifted), filter.below.value_or(lifted));
}

std::vector<named_rule> read_named_rules(const setting& list) {
  return read_entries<named_rule>(list, [](const setting& /*table*/, named_rule& /*rule*/) {});
}

std::vector<shared_values_rule> read_overlap(const setting& list) {
  return read_entries<shared_values_rule>(list, [](const setting& table, shared_values_rule& rule) {
    if (const setting* least = table.find("min")) {
      rule.min = static_cast<std::uint16_t>(least->whole(1, most_shared_values));
    }
    if (const setting* other = table.find("includes")) rule.includes = other->name();
  });
}

band_rule read_bands(const setting& value) {
  const setting& list = value.is_table() ? value.require("from") : value;
  band_rule rule;
  for (const setting& cut : list.list()) {
    const double number = cut.number(-largest_bound, largest_bound);
    if (!rule.cuts.empty() && number <= rule.cuts.back())
      cut.reject("must be above the number before it");
    rule.cuts.push_back(number);
  }
  if (rule.cuts.empty()) list.reject("needs a number at which a band begins");
  if (!value.is_table()) return rule;
  rule.lapses = read_lapse(value);
  value.reject_unknown_keys();
  return rule;
}

std::optional<crossplay_rule> read_crossplay(const setting& value) {
  crossplay_rule rule;
  if (!value.is_table()) return value.flag() ? std::optional{rule} : std::nullopt;
  if (const setting* platform = value.find("platform")) rule.platform = platform->name();
  if (const setting* allow = value.find("allow")) rule.allow = allow->name();
  rule.lapses = read_lapse(value);
  value.reject_unknown_keys();
  if (rule.platform == rule.allow) value.reject("platform and allow must be two attributes");
  return rule;
}

void read_counts(const setting& list, mode_rules& mode) {
  if (list.list().size() > most_counts) {
    list.reject(fmt::format("a mode has at most {} counts", most_counts));
  }
  for (const setting& entry : list.list()) {
    mode.counts.push_back(read_count(entry, mode));
    check_last_count(entry, mode);
  }
}

void read_distinct(const setting& list, mode_rules& mode) {
  mode.distinct = read_named_rules(list);
  for (const named_rule& rule : mode.distinct) {
    const auto is_for_good = [&](const auto& other) {
      return other.attribute == rule.attribute && !other.lapses && !rule.lapses;
    };
    if (std::ranges::any_of(mode.same, is_for_good) ||
        std::ranges::any_of(mode.overlap, is_for_good)) {
      list.reject(
          fmt::format("can never make a match: tickets must both share \"{}\" and differ in it",
                      rule.attribute));
    }
  }
}

}  // namespace greenroom
