// One entry of `rules`.

#include <algorithm>
#include <tuple>

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "node/config/value_readers.hpp"
#include "tools/flexmatch/json_value.hpp"
#include "tools/flexmatch/rule_set.hpp"

namespace greenroom::flexmatch {
namespace {

constexpr int largest_count = 10'000;

bool gives_numbers(const term& measured, const rule_set& set) {
  if (measured.is_something_else || measured.over_players == function::count) return true;
  return measured.of == term::source::attribute &&
         set.attributes.at(measured.attribute).type == attribute_type::number;
}

void read_measurements(const json_value& given, const rule_set& set, rule& into) {
  const json_value& list = given.require("measurements");
  for (const json_value* item : list.items()) {
    const term& measured = into.measurements.emplace_back(read_term(*item, set));
    if (into.type == rule_type::distance && !gives_numbers(measured, set))
      item->reject("must give numbers");
  }
  if (into.measurements.empty()) list.reject("needs an expression");
}

void read_reference(const json_value& value, const rule_set& set, rule& into) {
  const bool wants_number =
      into.type != rule_type::collection && gives_numbers(into.measurements.front(), set);
  if (!value.is_list() &&
      (absl::StrContains(value.text(), "teams[") || absl::StrContains(value.text(), "team["))) {
    into.reference = read_term(value, set);
    if (wants_number && !gives_numbers(*into.reference, set)) value.reject("must give a number");
  } else if (wants_number && (value.is_number() || !into.measurements.front().is_something_else)) {
    into.numbers["referenceValue"] = {read_property("referenceValue", value)};
  } else {
    into.strings.emplace();
    for (const json_value* item : value.items()) into.strings->emplace_back(item->text());
    const bool takes_list = into.operation == collection_operation::reference_intersection_count;
    if (into.strings->size() != 1 && !takes_list) value.reject("must be one string");
  }
}

void read_comparison(const json_value& given, const rule_set& set, rule& into) {
  into.is =
      static_cast<relation>(given.require("operation").one_of({"<", "<=", "=", "!=", ">=", ">"}));
  read_measurements(given, set, into);
  if (const json_value* reference = given.find("referenceValue"))
    return read_reference(*reference, set, into);
  if (into.is != relation::equal && into.is != relation::unequal)
    given.reject("needs a referenceValue for this operation");
}

void read_collection(const json_value& given, const rule_set& set, rule& into) {
  into.operation = static_cast<collection_operation>(
      given.require("operation")
          .one_of({"intersection", "contains", "reference_intersection_count"}));
  read_measurements(given, set, into);
  if (into.operation != collection_operation::intersection)
    read_reference(given.require("referenceValue"), set, into);
}

void read_own_fields(const json_value& given, const rule_set& set, rule& into) {
  switch (into.type) {
    case rule_type::distance:
      read_measurements(given, set, into);
      return read_reference(given.require("referenceValue"), set, into);
    case rule_type::comparison:
      return read_comparison(given, set, into);
    case rule_type::collection:
      return read_collection(given, set, into);
    case rule_type::batch_distance:
      into.attribute = read_attribute_name(given.require("batchAttribute"), set);
      if (set.attributes.at(into.attribute).type == attribute_type::number)
        std::ignore = given.require("maxDistance");
      return;
    case rule_type::latency:
      if (const json_value* from = given.find("distanceReference"))
        std::ignore = from->one_of({"min", "avg"});
      return;
    case rule_type::absolute_sort:
    case rule_type::distance_sort:
      into.attribute = read_attribute_name(given.require("sortAttribute"), set);
      std::ignore = given.require("sortDirection").one_of({"ascending", "descending"});
      if (const json_value* key = given.find("mapKey"))
        std::ignore = key->one_of({"minValue", "maxValue"});
      return;
    case rule_type::compound:
      into.says = read_statement(given.require("statement"), set);
  }
}

}  // namespace

std::vector<std::string_view> number_properties(rule_type type) {
  if (type == rule_type::distance) return {"maxDistance", "minDistance"};
  if (type == rule_type::collection) return {"minCount", "maxCount"};
  if (type == rule_type::batch_distance) return {"maxDistance"};
  if (type == rule_type::latency) return {"maxLatency", "maxDistance"};
  return {};
}

double read_property(std::string_view property, const json_value& value) {
  if (property.ends_with("Count")) return value.whole(0, largest_count);
  if (property.ends_with("Players"))
    return value.whole(property == "minPlayers" ? 0 : 1, max_match_players);
  return value.number(property == "referenceValue" ? -largest_bound : 0, largest_bound);
}

rule read_rule(const json_value& given, const rule_set& set) {
  rule read{.name = given.require("name").text(),
            .type = static_cast<rule_type>(given.require("type").one_of(
                {"distance", "comparison", "collection", "batchDistance", "latency", "absoluteSort",
                 "distanceSort", "compound"}))};
  std::ignore = given.find("description");
  read_own_fields(given, set, read);

  const std::vector<std::string_view> limits = number_properties(read.type);
  for (const std::string_view property : limits) {
    if (const json_value* value = given.find(property))
      read.numbers[std::string{property}] = {read_property(property, *value)};
  }
  if (const json_value* how = given.find("partyAggregation")) {
    const std::vector<std::string_view> words =
        read.type == rule_type::collection ? std::vector<std::string_view>{"union", "intersection"}
                                           : std::vector<std::string_view>{"avg", "min", "max"};
    read.party_aggregation = words[how->one_of(words)];
  }
  given.reject_unknown_keys();
  const auto is_given = [&](std::string_view property) { return read.number(property) != nullptr; };
  if (limits.size() > 1 && std::ranges::none_of(limits, is_given)) {
    given.reject(fmt::format("needs {}", fmt::join(limits, " or ")));
  }
  return read;
}

}  // namespace greenroom::flexmatch
