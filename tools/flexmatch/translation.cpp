#include "tools/flexmatch/translation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/matching/rules/widening.hpp"
#include "node/config/value_readers.hpp"

namespace greenroom::flexmatch {
namespace {

void tighten(std::optional<double>& known, const std::optional<double>& added, loosens way) {
  if (!added) return;
  known = way == loosens::upwards ? std::min(*added, known.value_or(*added))
                                  : std::max(*added, known.value_or(*added));
}

/// False if it cannot hold both.
bool merge_filter(value_filter& known, const value_filter& added) {
  tighten(known.min, added.min, loosens::downwards);
  tighten(known.above, added.above, loosens::downwards);
  tighten(known.max, added.max, loosens::upwards);
  tighten(known.below, added.below, loosens::upwards);
  known.except.insert(known.except.end(), added.except.begin(), added.except.end());
  if (known.only.empty()) known.only = added.only;
  if (known.any_of.empty()) known.any_of = added.any_of;
  // Nobody has both of two values.
  if (!added.only.empty() && known.only != added.only) known.except = known.only;
  return added.any_of.empty() || known.any_of == added.any_of;
}

}  // namespace

widening tighter_of(const widening& a, const widening& b) {
  widening both = widening::fixed_at(std::min(a.start, b.start));
  std::set<duration> times;
  for (const widening* one : {&a, &b}) {
    for (const bound_step& step : one->steps) times.insert(step.after);
  }
  for (const duration after : times) {
    const double value = std::min(width_after(a, after), width_after(b, after));
    if (value > widest(both)) both.steps.push_back({after, value});
  }
  if (!both.steps.empty()) both.by = std::max(a.by, b.by);
  return both;
}

translation::translation(const rule_set& given) : set{given} {
  mode.window.reset();
  mode.strategy = match_strategy::oldest_first;
  mode.fill_required = true;
  mode.attributes = set.attributes;
  mode.teams.clear();
  for (const team& each : set.teams) mode.teams.push_back({.name = each.name});
}

void translation::differ(std::string why) {
  const auto is_it = [&](const difference& known) {
    return known.part == part && known.why == why;
  };
  if (std::ranges::none_of(differences, is_it)) differences.push_back({part, std::move(why)});
}

void translation::wrote(const std::string& key) {
  if (std::ranges::count(sources[key], part) == 0) sources[key].push_back(part);
}

stepped translation::only_loosening(const stepped& given, loosens way, std::string_view property) {
  std::vector<bound_step> all{{0ms, given.start}};
  all.insert(all.end(), given.steps.begin(), given.steps.end());
  for (std::size_t i = all.size() - 1; i > 0; --i) {
    double& earlier = all[i - 1].value;
    if (way == loosens::upwards ? earlier <= all[i].value : earlier >= all[i].value) continue;
    earlier = all[i].value;
    differ(
        fmt::format("An expansion tightens its {}, and Greenroom's rules only give way. The "
                    "tighter value holds from the start.",
                    property));
  }
  const auto repeats = std::ranges::unique(all, {}, &bound_step::value);
  all.erase(repeats.begin(), repeats.end());
  if (all.size() > most_steps + 1) {
    differ(fmt::format("Its {} has more than {} steps. The first of them hold.", property,
                       most_steps));
    all.resize(most_steps + 1);
  }
  // A ticket must be able to wait for the last step.
  if (all.back().after + 1min > mode.timeout) mode.timeout = all.back().after + 1min;
  return {all.front().value, {all.begin() + 1, all.end()}};
}

widening translation::bound_from(const stepped& given, std::string_view property) {
  const stepped rising = only_loosening(given, loosens::upwards, property);
  widening limit = widening::fixed_at(std::min(rising.start, largest_bound));
  limit.steps = rising.steps;
  if (!limit.steps.empty()) limit.by = set.age;
  return limit;
}

std::vector<translation::stage> translation::stages_of(const stepped& given, loosens way,
                                                       std::string_view property) {
  const stepped loosening = only_loosening(given, way, property);
  std::vector<stage> stages{{loosening.start}};
  for (const auto& [after, value] : loosening.steps) {
    stages.back().lapses = lapse{after, set.age};
    stages.push_back({value});
  }
  return stages;
}

attribute_type translation::type_of(const term& measured) const {
  if (measured.over_players == function::count) return attribute_type::number;
  return measured.of == term::source::attribute ? set.attributes.at(measured.attribute).type
                                                : attribute_type::string;
}

void translation::bound(const std::string& key, std::map<std::string, widening>& bounds,
                        const std::string& attribute, const widening& limit) {
  widening& known = bounds.emplace(attribute, limit).first->second;
  known = tighter_of(known, limit);
  wrote(key);
}

void translation::name(const std::string& key, std::vector<named_rule>& rules,
                       const std::string& attribute) {
  if (std::ranges::count(rules, attribute, &named_rule::attribute) == 0)
    rules.push_back({attribute});
  wrote(key);
}

void translation::compare(const comparison_rule& added) {
  if (std::ranges::count(mode.compare, added) > 0) return wrote("compare");
  if (mode.compare.size() == most_comparisons) {
    return differ(fmt::format(
        "It takes more than the {} comparisons that a mode can have. Those beyond are left out.",
        most_comparisons));
  }
  mode.compare.push_back(added);
  wrote("compare");
}

void translation::allow(const term& measured, const value_filter& filter) {
  const auto add_to = [&](value_filters& filters) {
    if (merge_filter(filters[measured.attribute], filter)) return;
    differ(
        "An attribute can be held against one list of which it must have a value. The earlier "
        "rule's holds.");
  };
  wrote(is_everyone(measured) ? "allow" : "teams");
  if (is_everyone(measured)) return add_to(mode.allow);
  for (const std::size_t index : measured.teams) add_to(mode.teams[index].allow);
}

}  // namespace greenroom::flexmatch
