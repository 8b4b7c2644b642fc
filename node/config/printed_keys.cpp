#include "node/config/printed_keys.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "node/config/setting.hpp"
#include "node/system/http_client.hpp"

namespace greenroom {
namespace {

/// Writes any value of the rules as TOML.
struct toml_value {
  static std::string of(bool flag) { return flag ? "true" : "false"; }
  static std::string of(double number) { return fmt::format("{}", number); }
  static std::string of(std::integral auto number) { return std::to_string(number); }
  static std::string of(const std::string& text) { return toml_string(text); }
  static std::string of(const char* word) { return toml_string(word); }
  static std::string of(duration span) {
    return toml_string(span == 0ms ? "0s" : absl::FormatDuration(absl::FromChrono(span)));
  }
  static std::string of(const scalar& any) {
    return std::visit([](const auto& held) { return of(held); }, any);
  }

  static std::string of(const widening& bound) {
    if (bound == widening{.start = bound.max, .max = bound.max}) return of(bound.max);
    return table("start", bound.start, "step", bound.step, "every", bound.every, "max", bound.max);
  }
  static std::string of(const bot_rules& bots) {
    return table("after", bots.after, "min_humans", bots.min_humans);
  }
  static std::string of(const crossplay_rule& rule) {
    return table("platform", rule.platform, "allow", rule.allow);
  }
  static std::string of(const count_rule& rule) {
    return table("attribute", rule.attribute, "value", rule.value, "min", rule.min, "max", rule.max,
                 "per", rule.per_team ? "team" : "match");
  }
  static std::string of(const team_rules& team) {
    return fmt::format("{{ name = {}, size = {}{} }}", of(team.name), size_of(team),
                       team.roles.empty() ? "" : ", roles = " + of(team.roles));
  }
  static std::string size_of(const team_rules& team) {
    if (team.multiple_of != 1) {
      return table("min", team.min, "max", team.max, "multiple_of", team.multiple_of, "after",
                   team.after);
    }
    if (team.min == team.max && team.after == 0ms) return of(team.max);
    return table("min", team.min, "max", team.max, "after", team.after);
  }

  template <class Item>
  static std::string of(const std::vector<Item>& items) {
    std::string list;
    for (const Item& item : items) list.append(list.empty() ? "" : ", ").append(of(item));
    return "[" + list + "]";
  }
  template <class Item>
  static std::string of(const std::map<std::string, Item>& items) {
    std::string list;
    for (const auto& [name, item] : items) {
      list += fmt::format("{}{} = {}", list.empty() ? "" : ", ", toml_key(name), of(item));
    }
    return "{ " + list + " }";
  }

  /// Takes each key, followed by its value.
  static std::string table(const auto&... pairs) { return "{ " + entries(pairs...) + " }"; }
  static std::string entries(const char* key, const auto& value, const auto&... more) {
    std::string first = fmt::format("{} = {}", key, of(value));
    if constexpr (sizeof...(more) > 0) first += ", " + entries(more...);
    return first;
  }
};

struct key_list {
  printed_keys keys;

  void add_text(const std::string& key, std::string text) {
    keys.push_back({key, std::move(text)});
  }
  void add(const std::string& key, const auto& value) { add_text(key, toml_value::of(value)); }
  void add_if_set(const std::string& key, const auto& optional) {
    if (optional) add(key, *optional);
  }
  void add_if_any(const std::string& key, const auto& values) {
    if (!values.empty()) add(key, values);
  }
  void add_word(const std::string& key, auto choice, const std::vector<const char*>& words) {
    add(key, words.at(static_cast<std::size_t>(choice)));
  }
};

void print_hall_keys(const mode_rules& mode, key_list& out) {
  out.add("kind", "hall");
  out.add_text("size", toml_value::size_of(mode.teams.front()));
  out.add("idol_patience", mode.hall.idol_patience);
  out.add("min_stay", mode.hall.min_stay);
  out.add("away_timeout", mode.hall.away_timeout);
  out.add("idle_timeout", mode.hall.idle_timeout);
  out.add("code_length", mode.hall.code_length);
}

bool are_alike_and_numbered(const std::vector<team_rules>& teams) {
  team_rules expected = teams.front();
  int number = 0;
  return std::ranges::all_of(teams, [&](const team_rules& team) {
    expected.name = std::to_string(++number);
    return team == expected;
  });
}

void print_match_keys(const mode_rules& mode, key_list& out) {
  if (are_alike_and_numbered(mode.teams)) {
    out.add("teams", mode.teams.size());
    out.add_text("team_size", toml_value::size_of(mode.teams.front()));
    out.add_if_any("roles", mode.teams.front().roles);
  } else {
    out.add("teams", mode.teams);
  }
  out.add_if_set("max_size_gap", mode.max_size_gap);
  out.add_if_set("max_party_gap", mode.max_party_gap);
  out.add_if_set("max_team_gap", mode.max_team_gap);
  out.add_word("fill", mode.fill_required, {"optional", "required"});
  out.add_if_any("counts", mode.counts);
  out.add_word("strategy", mode.strategy, {"adaptive", "oldest_first"});
  out.add("wait_worth", mode.wait_worth);
  out.add_text("prefer", toml_value::table("latency", mode.prefer.latency, "party_size",
                                           mode.prefer.party_size));
}

void print_pairing_keys(const mode_rules& mode, key_list& out) {
  out.add("regions", mode.regions);
  out.add("timeout", mode.timeout);
  out.add_text("window", mode.window ? toml_value::of(*mode.window) : "false");
  out.add_word("window_rule", mode.window_rule, {"both", "either"});
  out.add_word("party_rating", mode.party_rating, {"mean", "max"});
  out.add("premade_bonus", mode.premade_bonus);
  if (mode.avoid_rematch != 0ms) out.add("avoid_rematch", mode.avoid_rematch);
  out.add_if_set("max_latency", mode.max_latency);
  out.add_if_set("bots", mode.bots);
  out.add_if_any("same", mode.same);
  out.add_if_any("overlap", mode.overlap);
  out.add_if_any("distinct", mode.distinct);
  out.add_if_any("bands", mode.bands);
  out.add_if_any("distance", mode.distance);
  out.add_if_set("crossplay", mode.crossplay);
}

void print_allocator(const std::string& prefix, const allocator_rules* rules, key_list& out) {
  if (rules == nullptr) return out.add(prefix + "kind", "none");
  out.add_word(prefix + "kind", rules->kind, {"webhook", "agones"});
  out.add(prefix + "url", rules->url);
  const std::string origin = parse_http_url(rules->url).value_or(http_url{}).origin;
  out.keys.back().public_value = toml_string(origin == rules->url ? origin : origin + "/...");
  out.add(prefix + "timeout", rules->timeout);
  out.add(prefix + "start_timeout", rules->start_timeout);
  out.add(prefix + "max_calls", rules->max_calls);
  out.add_if_any(prefix + "ca_file", rules->ca_file);
  out.add_if_any(prefix + "cert_file", rules->cert_file);
  out.add_if_any(prefix + "key_file", rules->key_file);
  if (rules->kind != allocator_kind::agones) return;
  out.add(prefix + "namespace", rules->agones_namespace);
  out.add_if_any(prefix + "selector", rules->selector);
  out.add(prefix + "no_server_status", rules->no_server_status);
}

void print_allocators(const mode_rules& mode, key_list& out) {
  if (mode.allocators.empty()) return;
  const allocator_rules& first = mode.allocators.begin()->second;
  const bool is_shared = std::ranges::all_of(mode.regions, [&](const std::string& region) {
    const allocator_rules* own = mode.allocator_in(region);
    // A shared selector would be read as the keys of a region of that name.
    return own != nullptr && *own == first && region != "selector";
  });
  if (is_shared) return print_allocator("allocator.", &first, out);
  for (const std::string& region : mode.regions) {
    print_allocator(fmt::format("allocator.{}.", toml_key(region)), mode.allocator_in(region), out);
  }
}

void print_life_keys(const mode_rules& mode, key_list& out) {
  if (mode.ready_check != 0ms) out.add("ready_check", mode.ready_check);
  if (mode.ready_check != 0ms || mode.cooldown != cooldown_rules{}) {
    out.add_text("cooldown",
                 toml_value::table("start", mode.cooldown.start, "max", mode.cooldown.max,
                                   "forget_after", mode.cooldown.forget_after));
  }
  if (mode.backfill) out.add("backfill", true);
  if (mode.ratings != rating_system::none) {
    out.add_word("ratings", mode.ratings, {"none", "elo", "glicko2", "openskill"});
  }
  out.add_if_set("match_timeout", mode.match_timeout);
  print_allocators(mode, out);
}

}  // namespace

std::string toml_key(std::string_view name) {
  const auto is_plain = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
  };
  return std::ranges::all_of(name, is_plain) ? std::string{name} : toml_string(name);
}

printed_keys top_level_keys(const rulebook& book) {
  key_list out;
  out.add("retention", book.retention);
  out.add("max_tickets", book.max_tickets);
  out.add("max_waiting", book.max_waiting);
  out.add("max_ticket_mib", book.max_ticket_mib);
  const guess_limits& codes = book.wrong_codes;
  out.add_text("wrong_codes", toml_value::table("per_player", codes.per_player, "per_cluster",
                                                codes.per_cluster, "within", codes.within));
  return out.keys;
}

printed_keys keys_of_mode(const mode_rules& mode) {
  key_list out;
  (mode.kind == mode_kind::hall ? print_hall_keys : print_match_keys)(mode, out);
  print_pairing_keys(mode, out);
  print_life_keys(mode, out);
  return out.keys;
}

}  // namespace greenroom
