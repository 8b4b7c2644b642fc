#include "node/config/value_readers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/counted.hpp"
#include "core/matching/tickets/seating.hpp"

namespace greenroom {
namespace {

constexpr std::size_t most_regions = 64;
constexpr std::uint64_t most_guesses = 1'000'000;

}  // namespace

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

party_rules read_party_rules(const setting& table) {
  party_rules rules;
  if (const setting* most = table.find("max_size")) rules.max_size = most->players(1);
  if (const setting* timeout = table.find("away_timeout")) rules.away_timeout = timeout->span(1ms);
  table.reject_unknown_keys();
  return rules;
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
      humans->reject(
          fmt::format("can never make a match with bots: a match has {}", counted(seats, "seat")));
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

}  // namespace greenroom
