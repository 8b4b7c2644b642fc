#include <algorithm>

#include <fmt/format.h>

#include "core/matching/seating.hpp"
#include "node/config/mode_keys.hpp"

namespace greenroom {
namespace {

constexpr std::size_t most_counts = 16;

std::vector<double> read_cuts(const setting& list) {
  std::vector<double> cuts;
  for (const setting& cut : list.list()) {
    cuts.push_back(cut.number(-largest_bound, largest_bound));
    if (cuts.size() > 1 && cuts.back() <= cuts[cuts.size() - 2]) {
      cut.reject("must be above the number before it");
    }
  }
  if (cuts.empty()) list.reject("needs a number at which a band begins");
  return cuts;
}

std::optional<crossplay_rule> read_crossplay(const setting& value) {
  crossplay_rule rule;
  if (!value.is_table()) return value.flag() ? std::optional{rule} : std::nullopt;
  if (const setting* platform = value.find("platform")) rule.platform = platform->name();
  if (const setting* allow = value.find("allow")) rule.allow = allow->name();
  value.reject_unknown_keys();
  if (rule.platform == rule.allow) value.reject("platform and allow must be two attributes");
  return rule;
}

count_rule read_count(const setting& entry) {
  const setting* least = entry.find("min");
  const setting* most = entry.find("max");
  const setting* per = entry.find("per");
  count_rule rule{.attribute = entry.require("attribute").name(),
                  .value = entry.require("value").any_scalar()};
  entry.reject_unknown_keys();

  if (least == nullptr && most == nullptr) entry.reject("needs min or max");
  if (least != nullptr) rule.min = least->players(0);
  if (most != nullptr) rule.max = most->players(0);
  if (per != nullptr) rule.per_team = per->one_of({"team", "match"}) == 0;
  if (rule.min > rule.max) entry.reject("can never make a match: min is above max");
  return rule;
}

/// Holds the newest count against those before it. A player has one value of an attribute, so the
/// minimums for its values need a seat each.
void check_last_count(const setting& entry, const mode_rules& mode) {
  const count_rule& last = mode.counts.back();
  const auto teams = static_cast<int>(mode.teams.size());
  const auto in_match = [&](const count_rule& rule, int bound) {
    return rule.per_team ? bound * teams : bound;
  };
  int needed_in_team = 0;
  std::map<scalar, int> needed_in_match;
  for (const count_rule& rule : mode.counts) {
    if (rule.attribute != last.attribute) continue;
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

void read_counts(const setting& list, mode_rules& mode) {
  if (list.list().size() > most_counts) {
    list.reject(fmt::format("a mode has at most {} counts", most_counts));
  }
  for (const setting& entry : list.list()) {
    mode.counts.push_back(read_count(entry));
    check_last_count(entry, mode);
  }
}

void read_distinct(const setting& list, mode_rules& mode) {
  mode.distinct = list.names();
  for (const std::string& name : mode.distinct) {
    if (std::ranges::count(mode.same, name) + std::ranges::count(mode.overlap, name) > 0) {
      list.reject(fmt::format(
          "can never make a match: tickets must both share \"{}\" and differ in it", name));
    }
  }
}

}  // namespace

void read_attribute_keys(const setting& table, mode_rules& mode) {
  if (const setting* same = table.find("same")) mode.same = same->names();
  if (const setting* overlap = table.find("overlap")) mode.overlap = overlap->names();
  if (const setting* distinct = table.find("distinct")) read_distinct(*distinct, mode);
  if (const setting* crossplay = table.find("crossplay")) {
    mode.crossplay = read_crossplay(*crossplay);
  }
  if (const setting* bands = table.find("bands")) {
    for (const setting& band : bands->entries()) mode.bands[band.key()] = read_cuts(band);
  }
  if (const setting* distances = table.find("distance")) {
    for (const setting& distance : distances->entries()) {
      mode.distance[distance.key()] = read_widening(distance, {});
    }
  }
  if (mode.kind != mode_kind::match) return;
  if (const setting* counts = table.find("counts")) read_counts(*counts, mode);
}

}  // namespace greenroom
