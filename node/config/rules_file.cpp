#include "node/config/rules_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "core/matching/seating.hpp"
#include "node/config/mode_keys.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr std::size_t largest_rules_file = std::size_t{1} << 20;
constexpr std::size_t most_regions = 64;
constexpr std::uint64_t most_tickets = 4'000'000'000;
constexpr double least_wait_worth = 0.001;

void read_regions(const setting& list, mode_rules& mode) {
  mode.regions = list.names();
  if (mode.regions.empty()) list.reject("can never make a match: there is no region");
  if (mode.regions.size() > most_regions) {
    list.reject(fmt::format("a mode has at most {} regions", most_regions));
  }
}

void read_rating_keys(const setting& table, mode_rules& mode) {
  if (const setting* window = table.find("window")) {
    const std::optional<widening> usual = mode_rules{}.window;
    if (window->is_flag()) {
      mode.window = window->flag() ? usual : std::nullopt;
    } else {
      mode.window = read_widening(*window, usual);
    }
  }
  if (const setting* sides = table.find("window_rule")) {
    mode.window_rule = static_cast<window_sides>(sides->one_of({"both", "either"}));
  }
  if (const setting* measure = table.find("party_rating")) {
    mode.party_rating = static_cast<party_measure>(measure->one_of({"mean", "max"}));
  }
  if (const setting* bonus = table.find("premade_bonus")) {
    mode.premade_bonus = bonus->number(0, largest_bound);
  }
}

void read_strategy_keys(const setting& table, mode_rules& mode) {
  if (const setting* strategy = table.find("strategy")) {
    mode.strategy = static_cast<match_strategy>(strategy->one_of({"adaptive", "oldest_first"}));
  }
  if (const setting* worth = table.find("wait_worth")) {
    mode.wait_worth = worth->number(least_wait_worth, largest_bound);
  }
  if (const setting* prefer = table.find("prefer")) {
    if (const setting* weight = prefer->find("latency")) {
      mode.prefer.latency = weight->number(0, largest_bound);
    }
    if (const setting* weight = prefer->find("party_size")) {
      mode.prefer.party_size = weight->number(0, largest_bound);
    }
    prefer->reject_unknown_keys();
  }
}

bot_rules read_bots(const setting& table, int seats) {
  bot_rules bots;
  if (const setting* after = table.find("after")) bots.after = after->span();
  if (const setting* humans = table.find("min_humans")) {
    bots.min_humans = humans->players(1);
    if (bots.min_humans > seats) {
      humans->reject(fmt::format("can never make a match with bots: there are {} seats", seats));
    }
  }
  table.reject_unknown_keys();
  return bots;
}

mode_rules read_mode(const setting& table) {
  // Ratings are sent as "MODE:ROLE".
  if (table.key().find(':') != std::string::npos) table.reject("a mode's name cannot hold a colon");

  mode_rules mode;
  if (const setting* kind = table.find("kind")) {
    mode.kind = static_cast<mode_kind>(kind->one_of({"match", "hall"}));
  }
  if (mode.kind == mode_kind::hall) {
    read_hall_keys(table, mode);
  } else {
    read_team_keys(table, mode);
    read_strategy_keys(table, mode);
  }
  if (const setting* regions = table.find("regions")) read_regions(*regions, mode);
  if (const setting* timeout = table.find("timeout")) mode.timeout = timeout->span(1ms);
  if (const setting* avoid = table.find("avoid_rematch")) mode.avoid_rematch = avoid->span();
  if (const setting* cap = table.find("max_latency")) mode.max_latency = read_widening(*cap, {});
  if (const setting* bots = table.find("bots")) mode.bots = read_bots(*bots, seats_of(mode));
  read_rating_keys(table, mode);
  read_attribute_keys(table, mode);
  read_life_keys(table, mode);
  table.reject_unknown_keys();
  return mode;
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

rulebook parse_rules(std::string_view toml, std::string_view source_name) {
  const setting file = setting::parse(toml, source_name);
  rulebook book;
  if (const setting* retention = file.find("retention")) book.retention = retention->span(1ms);
  if (const setting* most = file.find("max_tickets"))
    book.max_tickets = most->whole(1, most_tickets);
  if (const setting* most = file.find("max_waiting")) {
    book.max_waiting = most->whole(1, most_tickets);
  }
  if (const setting* most = file.find("max_ticket_mib")) {
    book.max_ticket_mib = most->whole(1, most_tickets);
  }
  if (const setting* limits = file.find("wrong_codes")) {
    book.wrong_codes = read_guess_limits(*limits);
  }
  const setting* modes = file.find("modes");
  file.reject_unknown_keys();

  if (modes == nullptr || modes->entries().empty()) {
    file.reject("has no mode; add one, such as the line [modes.duel]");
  }
  for (const setting& mode : modes->entries()) book.modes[mode.key()] = read_mode(mode);
  return book;
}

std::string read_rules_text(const std::filesystem::path& file) {
  std::ifstream in{file, std::ios::binary};
  std::string text(largest_rules_file + 1, '\0');
  in.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!in.is_open() || in.bad()) {
    throw input_error{fmt::format("cannot read {}: {}", file.string(), std::strerror(errno))};
  }
  text.resize(static_cast<std::size_t>(in.gcount()));
  if (text.size() > largest_rules_file) {
    throw input_error{
        fmt::format("{}: a configuration has at most {} bytes", file.string(), largest_rules_file)};
  }
  return text;
}

rulebook read_rules(const std::filesystem::path& file) {
  return parse_rules(read_rules_text(file), file.string());
}

}  // namespace greenroom
