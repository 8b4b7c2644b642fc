// Rules of type `collection`.

#include <algorithm>

#include <fmt/format.h>

#include "node/config/value_readers.hpp"
#include "tools/flexmatch/translation.hpp"

namespace greenroom::flexmatch {
namespace {

/// FlexMatch's lists are no longer, so a `maxCount` of shared strings from here on limits nothing.
constexpr double longest_list = 100;

bool is_each_players_list(const term& given, const translation& out) {
  const attribute_type type = out.type_of(given);
  return !given.is_something_else && given.of == term::source::attribute &&
         given.over_players == function::none &&
         (type == attribute_type::list || type == attribute_type::string);
}

bool is_whole_match(const term& given, const translation& out) {
  return out.is_everyone(given) && (!given.is_by_team || given.teams.size() == 1);
}

std::vector<translation::stage> least_counts(translation& out, const rule& given) {
  const stepped* least = given.number("minCount");
  if (least == nullptr) return {};
  auto stages = out.stages_of(*least, loosens::downwards, "minCount");
  std::erase_if(stages, [](const translation::stage& one) { return one.value == 0; });
  return stages;
}

/// `unlimited` and above limits nothing.
std::vector<translation::stage> most_counts_below(translation& out, const rule& given,
                                                  double unlimited) {
  const stepped* most = given.number("maxCount");
  if (most == nullptr) return {};
  auto stages = out.stages_of(*most, loosens::upwards, "maxCount");
  std::erase_if(stages, [&](const translation::stage& one) { return one.value >= unlimited; });
  return stages;
}

void add_overlap(translation& out, const rule& given, const std::string& attribute,
                 const std::string& includes) {
  if (!most_counts_below(out, given, longest_list).empty()) {
    out.differ("Greenroom sets no upper limit on what players share. Its maxCount is left out.");
  }
  for (const auto& [least, lapses] : least_counts(out, given)) {
    const shared_values_rule added{attribute, lapses, static_cast<std::uint16_t>(least), includes};
    if (std::ranges::count(out.mode.overlap, added) == 0) out.mode.overlap.push_back(added);
    out.wrote("overlap");
  }
}

void add_count(translation& out, const count_rule& added) {
  const auto known = std::ranges::find_if(out.mode.counts, [&](const count_rule& other) {
    return other.attribute == added.attribute && other.value == added.value &&
           other.per_team == added.per_team && other.lapses == added.lapses &&
           other.team == added.team;
  });
  if (known != out.mode.counts.end()) {
    known->min = std::max(known->min, added.min);
    known->max = std::min(known->max, added.max);
  } else if (out.mode.counts.size() < most_counts) {
    out.mode.counts.push_back(added);
  } else {
    return out.differ(fmt::format(
        "It takes more than the {} counts that a mode can have. Those beyond are left out.",
        most_counts));
  }
  out.wrote("counts");
}

bool translate_contains(translation& out, const rule& given, const term& measured) {
  const bool is_of_some_together =
      !out.is_everyone(measured) && !measured.is_by_team && measured.teams.size() > 1;
  if (!given.strings || is_of_some_together) return false;
  const count_rule any{measured.attribute, given.strings->front(), 0, max_match_players,
                       !is_whole_match(measured, out)};
  const auto add_limits = [&](const std::vector<translation::stage>& stages,
                              std::uint16_t count_rule::*limit) {
    for (const auto& [players, lapses] : stages) {
      count_rule added = any;
      added.*limit = static_cast<std::uint16_t>(players);
      added.lapses = lapses;
      if (out.is_everyone(measured)) {
        add_count(out, added);
        continue;
      }
      for (const std::size_t index : measured.teams) {
        added.team = out.set.teams[index].name;
        add_count(out, added);
      }
    }
  };
  add_limits(least_counts(out, given), &count_rule::min);
  add_limits(most_counts_below(out, given, max_match_players), &count_rule::max);
  return true;
}

bool is_always(const std::vector<translation::stage>& stages, double value) {
  return stages.size() == 1 && stages.front().value == value && !stages.front().lapses;
}

bool translate_against_reference(translation& out, const rule& given, const term& measured) {
  const std::optional<term>& reference = given.reference;
  if (reference && (reference->is_something_else || !is_whole_match(*reference, out) ||
                    !out.is_everyone(measured)))
    return false;
  if (reference && reference->over_players == function::set_intersection) {
    add_overlap(out, given, reference->attribute, measured.attribute);
    return true;
  }
  const auto least = least_counts(out, given);
  const auto most = most_counts_below(out, given, longest_list);
  if (reference) {
    const bool is_of_ids =
        reference->of == term::source::ids && reference->over_players == function::none;
    if (!is_of_ids || !least.empty() || !is_always(most, 0)) return false;
    if (std::ranges::count(out.mode.blocks_from, measured.attribute) == 0)
      out.mode.blocks_from.push_back(measured.attribute);
    out.wrote("blocks_from");
    return true;
  }
  if (given.strings->empty()) return least.empty();
  if ((!least.empty() && !is_always(least, 1)) || (!most.empty() && !is_always(most, 0)))
    return false;
  if (!least.empty()) out.allow(measured, {.any_of = *given.strings});
  if (!most.empty()) out.allow(measured, {.except = *given.strings});
  return true;
}

bool translate_lists(translation& out, const rule& given, const term& measured) {
  if (!is_each_players_list(measured, out)) return false;
  if (given.operation == collection_operation::contains)
    return translate_contains(out, given, measured);
  if (given.operation != collection_operation::intersection)
    return translate_against_reference(out, given, measured);
  if (!is_whole_match(measured, out)) return false;
  add_overlap(out, given, measured.attribute, "");
  return true;
}

}  // namespace

void translate_collection(translation& out, const rule& given, const term& measured) {
  if (translate_lists(out, given, measured)) return;
  out.differ(fmt::format("No key counts the strings of {} in this way. It is left out.",
                         toml_string(measured.text)));
}

}  // namespace greenroom::flexmatch
