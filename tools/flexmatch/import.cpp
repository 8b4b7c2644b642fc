#include "tools/flexmatch/import.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include <fmt/format.h>

#include "node/config/printed_keys.hpp"
#include "node/config/rules_file.hpp"
#include "node/system/input_error.hpp"
#include "tools/flexmatch/json_value.hpp"
#include "tools/flexmatch/translation.hpp"

namespace greenroom::flexmatch {
namespace {

using rule_names = std::set<std::string>;

void add_members(const statement& part, rule_names& members) {
  if (part.parts.empty()) members.insert(part.word);
  for (const statement& inner : part.parts) add_members(inner, members);
}

/// Adds the rules that must hold for the statement to. Of a choice, the first stands for it.
void add_required(const statement& part, rule_names& required, translation& out) {
  if (part.parts.empty()) return void(required.insert(part.word));
  if (part.word == "not")
    return out.differ(
        "Its statement negates a rule, and every key of a mode must hold. That part is left out.");
  const bool is_choice = part.word != "and" && part.parts.size() > 1;
  if (is_choice) {
    out.differ(
        "Its statement is a choice between rules, and every key of a mode must hold. The first "
        "alternative holds; "
        "for the others, give each a mode, and name those in the tickets' `also`.");
  }
  for (const statement& inner : std::span{part.parts}.first(is_choice ? 1 : part.parts.size()))
    add_required(inner, required, out);
}

/// Those of no compound, and those that a compound requires.
rule_names rules_that_hold(translation& out) {
  rule_names members;
  for (const rule& given : out.set.rules) {
    if (given.type == rule_type::compound) add_members(given.says, members);
  }
  rule_names required;
  // A statement names only earlier rules.
  for (auto given = out.set.rules.rbegin(); given != out.set.rules.rend(); ++given) {
    if (!members.contains(given->name)) required.insert(given->name);
    out.part = "rule " + toml_key(given->name);
    if (given->type == rule_type::compound && required.contains(given->name))
      add_required(given->says, required, out);
  }
  return required;
}

void translate_latency(translation& out, const rule& given) {
  out.mode.latency_required = true;
  if (given.number("maxDistance") != nullptr) {
    out.differ(
        "Greenroom caps each ping, and does not compare players' pings. Its maxDistance is left "
        "out.");
  }
  if (const stepped* most = given.number("maxLatency")) {
    const widening cap = out.bound_from(*most, "maxLatency");
    out.mode.max_latency = tighter_of(cap, out.mode.max_latency.value_or(cap));
    out.wrote("max_latency");
  }
}

void translate_batch_distance(translation& out, const rule& given) {
  const attribute_type type = out.set.attributes.at(given.attribute).type;
  if (type == attribute_type::string) return out.name("same", out.mode.same, given.attribute);
  if (type != attribute_type::number)
    return out.differ("Only numbers and strings have a distance. It is left out.");
  const party_value party = given.party_aggregation == "min"   ? party_value::min
                            : given.party_aggregation == "max" ? party_value::max
                                                               : party_value::mean;
  out.batch_distances.push_back(
      {{given.attribute, out.bound_from(*given.number("maxDistance"), "maxDistance"), party},
       out.part});
}

/// Each player's own value is held against a rule. That is how a comparison is said to work
/// whatever its aggregation, and is the same as the `intersection` of lists or, for a cap, the
/// `max` of pings.
void note_aggregation(translation& out, const rule& given) {
  const std::string& how = given.party_aggregation;
  const auto has_one_seat = [](const team& one) { return one.most.start == 1; };
  if (how.empty() || how == "avg" || how == "union" || given.type == rule_type::batch_distance ||
      std::ranges::all_of(out.set.teams, has_one_seat))
    return;
  if (given.type == rule_type::comparison) {
    return out.remarks.push_back(
        fmt::format("The partyAggregation of {} only guides FlexMatch's search.", out.part));
  }
  const bool is_the_same = given.type == rule_type::latency
                               ? how == "max"
                               : given.type == rule_type::collection &&
                                     given.operation == collection_operation::intersection;
  if (!is_the_same)
    out.differ(
        fmt::format("Its partyAggregation gives a party's players the {} of their values. Each "
                    "player's own counts.",
                    how));
}

void translate_rule(translation& out, const rule& given) {
  out.part = "rule " + toml_key(given.name);
  if (given.type == rule_type::absolute_sort || given.type == rule_type::distance_sort) {
    return out.remarks.push_back(fmt::format("Left out: {}, which only orders candidates, by {}.",
                                             out.part, toml_key(given.attribute)));
  }
  for (const std::string& property : given.other_expansions) {
    out.differ(fmt::format(
        "An expansion changes its {}, and only limits can change. The first value holds.",
        property));
  }
  note_aggregation(out, given);
  if (given.type == rule_type::latency) translate_latency(out, given);
  if (given.type == rule_type::batch_distance) translate_batch_distance(out, given);
  for (const term& measured : given.measurements) {
    (given.type == rule_type::collection ? translate_collection : translate_measurement)(out, given,
                                                                                         measured);
  }
}

/// Without a latency rule FlexMatch matches everybody with everybody, as one region does.
void settle_regions(translation& out, const std::vector<std::string>& regions) {
  if (regions.empty()) {
    if (out.mode.latency_required)
      out.remarks.emplace_back(
          "Put the regions under which players give their latency in `regions`.");
  } else if (out.mode.latency_required || regions.size() == 1) {
    out.mode.regions = regions;
  } else {
    out.remarks.emplace_back(
        "--regions is left out: no rule limits latency, so all players share one queue.");
  }
}

/// What a configuration's reader says is wrong, without the place. Empty if nothing is.
std::string problem_in(const std::string& configuration) {
  try {
    std::ignore = parse_rules(configuration, "");
    return "";
  } catch (const input_error& error) {
    const std::string message = error.what();
    return message.substr(std::min(message.size(), message.find(": ") + 2));
  }
}

}  // namespace

imported import_rule_set(std::string_view json, std::string_view source_name,
                         const import_options& options) {
  const std::string names =
      fmt::format("[modes.{}]\n{}", toml_key(options.mode),
                  options.regions.empty() ? "" : "regions = " + toml_value::of(options.regions));
  if (const std::string problem = problem_in(names); !problem.empty())
    throw input_error{"--mode or --regions will not do: " + problem};

  const rule_set set = read_rule_set(json_value::parse(json, source_name));
  translation out{set};
  if (!set.ordering_keys.empty()) {
    out.remarks.push_back(
        fmt::format("Left out, since they only order candidates: {}. Greenroom takes the oldest "
                    "ticket first, and the nearest in rating to it.",
                    fmt::join(set.ordering_keys, ", ")));
  }
  const rule_names required = rules_that_hold(out);
  for (const rule& given : set.rules) {
    if (required.contains(given.name)) translate_rule(out, given);
  }
  settle_teams(out);
  settle_rating(out);
  settle_regions(out, options.regions);

  imported result{print_translation(out, options.mode), out.differences,
                  out.mode.latency_required && options.regions.empty()};
  if (const std::string problem = problem_in(result.configuration); !problem.empty()) {
    result.configuration.clear();
    result.differences.push_back({"the rule set", fmt::format("No mode can say it: {}.", problem)});
  }
  return result;
}

}  // namespace greenroom::flexmatch
