#include "node/config/value_readers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/matching/tickets/seating.hpp"

namespace greenroom {
namespace {

constexpr std::size_t most_counts = 16;
constexpr std::size_t most_regions = 64;
constexpr std::uint64_t most_guesses = 1'000'000;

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

}  // namespace

widening read_widening(const setting& value, const std::optional<widening>& defaults) {
  if (!value.is_table()) {
    const double fixed = value.number(0, largest_bound);
    return {.start = fixed, .max = fixed};
  }
  const setting* start = value.find("start");
  const setting* step = value.find("step");
  const setting* every = value.find("every");
  const setting* max = value.find("max");
  value.reject_unknown_keys();
  if (!defaults && !(start && step && max)) value.reject("needs start, step and max");

  widening bound = defaults.value_or(widening{});
  if (start != nullptr) bound.start = start->number(0, largest_bound);
  if (step != nullptr) bound.step = step->number(0, largest_bound);
  if (every != nullptr) bound.every = every->span(1ms);
  if (max != nullptr) bound.max = max->number(0, largest_bound);
  if (start == nullptr) bound.start = std::min(bound.start, bound.max);
  if (max == nullptr) bound.max = std::max(bound.start, bound.max);
  if (bound.start > bound.max) value.reject("start is above max");
  return bound;
}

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

preference_weights read_preferences(const setting& table) {
  preference_weights prefer;
  if (const setting* weight = table.find("latency"))
    prefer.latency = weight->number(0, largest_bound);
  if (const setting* weight = table.find("party_size"))
    prefer.party_size = weight->number(0, largest_bound);
  table.reject_unknown_keys();
  return prefer;
}

cooldown_rules read_cooldown(const setting& value) {
  cooldown_rules rules;
  if (value.is_turned_off()) return {.start = 0ms, .max = 0ms};
  if (!value.is_table()) {
    rules.start = value.span();
    rules.max = std::max(rules.start, rules.max);
    return rules;
  }
  const setting* start = value.find("start");
  const setting* max = value.find("max");
  if (const setting* forget = value.find("forget_after")) rules.forget_after = forget->span();
  value.reject_unknown_keys();

  if (start != nullptr) rules.start = start->span();
  if (max != nullptr) rules.max = max->span();
  if (start == nullptr) rules.start = std::min(rules.start, rules.max);
  if (max == nullptr) rules.max = std::max(rules.start, rules.max);
  if (rules.start > rules.max) value.reject("start is above max");
  return rules;
}

guess_limits read_guess_limits(const setting& table) {
  guess_limits limits;
  if (const setting* most = table.find("per_player"))
    limits.per_player = most->whole(1, most_guesses);
  if (const setting* most = table.find("per_cluster"))
    limits.per_cluster = most->whole(1, most_guesses);
  if (const setting* within = table.find("within")) limits.within = within->span(1ms);
  table.reject_unknown_keys();
  return limits;
}

void read_regions(const setting& list, mode_rules& mode) {
  mode.regions = list.names();
  if (mode.regions.empty()) list.reject("can never make a match: there is no region");
  if (mode.regions.size() > most_regions) {
    list.reject(fmt::format("a mode has at most {} regions", most_regions));
  }
}

void read_bots(const setting& table, mode_rules& mode) {
  const int seats = seats_of(mode);
  bot_rules& bots = mode.bots.emplace();
  if (const setting* after = table.find("after")) bots.after = after->span();
  if (const setting* humans = table.find("humans")) {
    bots.humans_together = humans->one_of({"spread", "together"}) == 1;
  }
  if (const setting* humans = table.find("min_humans")) {
    bots.min_humans = humans->players(1);
    if (bots.min_humans > seats) {
      humans->reject(fmt::format("can never make a match with bots: there are {} seats", seats));
    }
  }
  table.reject_unknown_keys();
}

void read_party(const setting& table, mode_rules& mode) {
  if (const setting* most = table.find("max_size")) mode.party.max_size = most->players(1);
  if (const setting* most = table.find("max_rating_spread")) {
    mode.party.max_rating_spread = most->number(0, largest_bound);
  }
  table.reject_unknown_keys();
}

void print_party(const mode_rules& mode, printed_keys& out) {
  out.add("party.max_size", mode.party.max_size);
  out.add("party.max_rating_spread", mode.party.max_rating_spread);
}

void read_rematch(const setting& value, mode_rules& mode) {
  mode.avoid_rematch = (value.is_table() ? value.require("for") : value).span();
  if (!value.is_table()) return;
  if (const setting* wait = value.find("lapses_after")) {
    if (mode.avoid_rematch > 0ms) mode.rematch_lapses_after = wait->span();
  }
  value.reject_unknown_keys();
}

void print_rematch(const mode_rules& mode, printed_keys& out) {
  if (mode.rematch_lapses_after) {
    out.push_back({"avoid_rematch", toml_value::table("for", mode.avoid_rematch, "lapses_after",
                                                      *mode.rematch_lapses_after)});
  } else if (mode.avoid_rematch > 0ms) {
    out.add("avoid_rematch", mode.avoid_rematch);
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

}  // namespace greenroom
