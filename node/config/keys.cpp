#include "node/config/keys.hpp"

#include <algorithm>
#include <functional>

#include "node/config/value_readers.hpp"
#include "node/system/dot_segment.hpp"

namespace greenroom {
namespace {

/// One key of the configuration: how it is read, and how it is printed so that it reads back.
template <class Rules>
struct config_key {
  std::string name;
  std::function<void(const setting& value, Rules&)> read;
  std::function<void(const Rules&, printed_keys&)> print;
  std::optional<mode_kind> only_in;

  [[nodiscard]] config_key only(mode_kind kind) const { return {name, read, print, kind}; }

  [[nodiscard]] config_key printed_if(std::function<bool(const Rules&)> is_wanted) const {
    const auto if_wanted = [is_wanted, always = print](const Rules& rules, printed_keys& out) {
      if (is_wanted(rules)) always(rules, out);
    };
    return {name, read, if_wanted, only_in};
  }
};

using mode_key = config_key<mode_rules>;

template <class Owner, class Field>
auto& field_of(auto& rules, Field Owner::*field) {
  if constexpr (std::is_same_v<Owner, hall_rules>) {
    return rules.hall.*field;
  } else {
    return rules.*field;
  }
}

/// The key for one field. `read` gives the field's value, or takes the whole mode and sets it.
template <class Owner, class Field, class Read>
auto key_for(const char* name, Field Owner::*field, Read read) {
  using rules_type = std::conditional_t<std::is_same_v<Owner, rulebook>, rulebook, mode_rules>;
  const auto read_field = [=](const setting& value, rules_type& rules) {
    if constexpr (std::is_invocable_v<Read, const setting&>) {
      field_of(rules, field) = std::invoke(read, value);
    } else {
      read(value, rules);
    }
  };
  return config_key<rules_type>{name, read_field, [=](const rules_type& rules, printed_keys& out) {
                                  out.add(name, field_of(rules, field));
                                }};
}

/// The words are in the order of the field's enumerators.
template <class Choice>
mode_key word_key(const char* name, Choice mode_rules::*field,
                  const std::vector<std::string>& words) {
  return {name,
          [=](const setting& value, mode_rules& mode) {
            const bool is_none = words.front() == "none" && value.is_turned_off();
            mode.*field = static_cast<Choice>(is_none ? 0 : value.one_of(words));
          },
          [=](const mode_rules& mode, printed_keys& out) {
            out.add(name, words.at(static_cast<std::size_t>(mode.*field)));
          }};
}

auto span_from(duration shortest) {
  return [=](const setting& value) { return value.span(shortest); };
}

auto number_from(double lowest) {
  return [=](const setting& value) { return value.number(lowest, largest_bound); };
}

auto whole_from(std::uint64_t lowest, std::uint64_t highest) {
  return [=](const setting& value) { return value.whole(lowest, highest); };
}

/// The key for a table of rules on numbers, by attribute.
template <class Rule>
mode_key number_rules_key(const char* name, std::map<std::string, Rule> mode_rules::*field,
                          Rule (*read)(const setting&)) {
  return key_for(name, field, [=](const setting& table, mode_rules& mode) {
    for (const setting& entry : table.entries()) {
      require_number_type(entry, entry.key(), mode);
      (mode.*field)[entry.key()] = read(entry);
    }
  });
}

void read_rating_source(const setting& value, mode_rules& mode) {
  mode.rating_from = value.name();
  require_number_type(value, mode.rating_from, mode);
}

void read_window(const setting& value, mode_rules& mode) {
  const std::optional<widening> usual = mode_rules{}.window;
  mode.window = value.is_turned_off() ? std::nullopt
                : value.is_flag()     ? usual
                                      : read_widening(value, usual);
}

void print_window(const mode_rules& mode, printed_keys& out) {
  mode.window ? out.add("window", mode.window) : out.add("window", false);
}

void read_backfill_flag(const setting& value, mode_rules& mode) {
  mode.backfill = value.flag();
  if (mode.backfill && mode.kind == mode_kind::hall) {
    value.reject("a hall mode has no backfill: a hall takes players only before it starts");
  }
}

void read_server_lease(const setting& value, mode_rules& mode) {
  mode.server_lease = value.is_turned_off() ? 0ms : value.span(1ms);
  if (mode.server_lease > 0ms && !mode.backfill)
    value.reject("only stops backfill, and the mode has none");
}

/// In the order in which they are read and printed, after the kind and the teams.
const std::vector<mode_key>& mode_keys() {
  using enum mode_kind;
  using rules = mode_rules;
  static const std::vector<mode_key> keys{
      key_for("idol_patience", &hall_rules::idol_patience, span_from(0ms)).only(hall),
      key_for("min_stay", &hall_rules::min_stay, span_from(0ms)).only(hall),
      key_for("away_timeout", &hall_rules::away_timeout, span_from(1ms)).only(hall),
      key_for("idle_timeout", &hall_rules::idle_timeout, span_from(1ms)).only(hall),
      // 64 random bits fill no more than 12 characters.
      key_for("code_length", &hall_rules::code_length, whole_from(6, 12)).only(hall),

      key_for("spectators", &hall_rules::spectators, read_spectators)
          .only(hall)
          .printed_if([](const rules& mode) { return mode.hall.spectators > 0; }),
      key_for("require_ready", &hall_rules::require_ready, &setting::flag)
          .only(hall)
          .printed_if([](const rules& mode) { return mode.hall.require_ready; }),
      key_for("attributes", &rules::attributes, read_declarations),
      key_for("rating_from", &rules::rating_from, read_rating_source),
      key_for("blocks_from", &rules::blocks_from, &setting::names),
      key_for("allow", &rules::allow, read_filters),

      key_for("max_size_gap", &rules::max_size_gap, read_player_bound).only(match),
      key_for("max_party_gap", &rules::max_party_gap, read_player_bound).only(match),
      key_for("max_team_gap", &rules::max_team_gap, read_bound).only(match),
      word_key("fill", &rules::fill_required, {"optional", "required"}).only(match),
      key_for("counts", &rules::counts, read_counts).only(match),
      number_rules_key("team_distance", &rules::team_distance, read_bound).only(match),
      number_rules_key("player_distance", &rules::player_distance, read_bound).only(match),
      key_for("team_same", &rules::team_same, read_named_rules).only(match),
      key_for("team_distinct", &rules::team_distinct, read_named_rules).only(match),
      key_for("compare", &rules::compare, read_comparisons).only(match),
      word_key("strategy", &rules::strategy, {"adaptive", "oldest_first"}).only(match),
      key_for("wait_worth", &rules::wait_worth, number_from(0.001)).only(match),
      key_for("prefer", &rules::prefer, read_preferences).only(match),

      key_for("regions", &rules::regions, read_regions),
      key_for("timeout", &rules::timeout, span_from(1ms)),
      {"window", read_window, print_window},
      word_key("window_rule", &rules::window_rule, {"both", "either"}),
      word_key("party_rating", &rules::party_rating, {"mean", "max"}),
      key_for("premade_bonus", &rules::premade_bonus, number_from(0)),
      {"party", read_party, print_party},
      {"avoid_rematch", read_rematch, print_rematch},
      key_for("max_latency", &rules::max_latency, read_bound),
      word_key("latency", &rules::latency_required, {"optional", "required"})
          .printed_if(&rules::latency_required),
      key_for("bots", &rules::bots, read_bots),
      key_for("same", &rules::same, read_named_rules),
      key_for("overlap", &rules::overlap, read_overlap),
      key_for("distinct", &rules::distinct, read_distinct),
      number_rules_key("bands", &rules::bands, read_bands),
      number_rules_key("distance", &rules::distance, read_bound),
      key_for("crossplay", &rules::crossplay, read_crossplay),

      key_for("ready_check", &rules::ready_check,
              [](const setting& value) { return value.is_turned_off() ? 0ms : value.span(); })
          .printed_if([](const rules& mode) { return mode.ready_check != 0ms; }),
      key_for("cooldown", &rules::cooldown, read_cooldown).printed_if([](const rules& mode) {
        return mode.ready_check != 0ms || mode.cooldown != cooldown_rules{};
      }),
      key_for("backfill", &rules::backfill, read_backfill_flag).printed_if(&rules::backfill),
      key_for("server_lease", &rules::server_lease, read_server_lease)
          .printed_if([](const rules& mode) { return mode.server_lease != 0ms; }),
      key_for("one_match_at_a_time", &rules::one_match_at_a_time, &setting::flag)
          .printed_if(&rules::one_match_at_a_time),
      word_key("ratings", &rules::ratings, {"none", "elo", "glicko2", "openskill"})
          .printed_if([](const rules& mode) { return mode.ratings != rating_system::none; }),
      key_for("match_timeout", &rules::match_timeout, span_from(1ms)),
      {"allocator", read_allocators, print_allocators},
  };
  return keys;
}

const std::vector<config_key<rulebook>>& cluster_keys() {
  const auto amount = whole_from(1, 4'000'000'000);
  static const std::vector<config_key<rulebook>> keys{
      key_for("retention", &rulebook::retention, span_from(1ms)),
      key_for("max_tickets", &rulebook::max_tickets, amount),
      key_for("max_waiting", &rulebook::max_waiting, amount),
      key_for("max_ticket_mib", &rulebook::max_ticket_mib, amount),
      key_for("wrong_codes", &rulebook::wrong_codes, read_guess_limits),
      key_for("parties", &rulebook::parties, read_party_rules),
      key_for("leader_timeout", &rulebook::leader_timeout, span_from(1ms)),
      {"history",
       [](const setting& value, rulebook& book) {
         book.history = value.is_turned_off() ? 0ms : value.span(1ms);
       },
       [](const rulebook& book, printed_keys& out) {
         constexpr std::chrono::days day{1};
         if (book.history == 0ms) return out.add("history", false);
         book.history % day == 0ms ? out.add("history", fmt::format("{}d", book.history / day))
                                   : out.add("history", book.history);
       }},
      key_for("max_history_mib", &rulebook::max_history_mib, amount),
  };
  return keys;
}

}  // namespace

rulebook read_top_level(const setting& file) {
  rulebook book;
  for (const auto& key : cluster_keys()) {
    if (const setting* value = file.find(key.name)) key.read(*value, book);
  }
  return book;
}

mode_rules read_mode(const setting& table) {
  // Ratings are sent as "MODE:ROLE".
  if (table.key().find(':') != std::string::npos) table.reject("a mode's name cannot hold a colon");
  if (is_dot_segment(table.key())) {
    table.reject(R"(a mode's name cannot be "." or "..", which no URL can name)");
  }
  mode_rules mode;
  if (const setting* kind = table.find("kind")) {
    mode.kind = static_cast<mode_kind>(kind->one_of({"match", "hall"}));
  }
  if (mode.kind == mode_kind::hall) mode.window.reset();
  read_teams(table, mode);
  for (const mode_key& key : mode_keys()) {
    if (key.only_in && key.only_in != mode.kind) continue;
    if (const setting* value = table.find(key.name)) key.read(*value, mode);
  }
  table.reject_unknown_keys();
  if (mode.window && mode.window->by != wait_of::usual &&
      mode.window_rule == window_sides::either) {
    table.require("window_rule").reject("says whose wait counts, and so does the window's by");
  }
  const auto takes_nobody = [](const value_filters& filters) {
    return std::ranges::any_of(filters,
                               [](const auto& named) { return is_impossible(named.second); });
  };
  const auto stays_short = [&](const team_rules& team) {
    return team.min > 0 && !mode.bots && takes_nobody(team.allow);
  };
  if (takes_nobody(mode.allow) || std::ranges::any_of(mode.teams, stays_short)) {
    table.reject("can never make a match: an allow takes no value");
  }
  settle_gathering(mode);
  return mode;
}

printed_keys top_level_keys(const rulebook& book) {
  printed_keys out;
  for (const auto& key : cluster_keys()) key.print(book, out);
  return out;
}

printed_keys keys_of_mode(const mode_rules& mode) {
  printed_keys out;
  if (mode.kind == mode_kind::hall) out.add("kind", "hall");
  print_teams(mode, out);
  for (const mode_key& key : mode_keys()) {
    if (!key.only_in || key.only_in == mode.kind) key.print(mode, out);
  }
  return out;
}

}  // namespace greenroom
