#pragma once

// Rules as the keys and values of a file.

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "messages/rules.hpp"
#include "node/config/setting.hpp"

namespace greenroom {

/// A name as TOML needs it for a key: in quotes unless it is plain.
[[nodiscard]] inline std::string toml_key(std::string_view name) {
  const auto is_plain = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
  };
  return std::ranges::all_of(name, is_plain) ? std::string{name} : toml_string(name);
}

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

  static std::string of(const attribute& any) {
    return std::visit([](const auto& held) { return of(held); }, any);
  }
  static std::string of(const number_map& numbers) { return of(numbers.entries); }

  static std::string of(const widening& bound);
  static std::string of(const declared_attribute& declared);
  static std::string of(const value_filter& filter);
  static std::string of(const named_rule& rule);
  static std::string of(const shared_values_rule& rule);
  static std::string of(const band_rule& rule);
  static std::string of(const crossplay_rule& rule);
  static std::string of(const count_rule& rule);
  static std::string of(const team_figure& figure);
  static std::string of(const comparison_rule& rule);
  static std::string of(const team_rules& team);
  /// With a `count` above one, it stands for so many teams.
  static std::string of(const team_rules& team, int count);
  static std::string size_of(const team_rules& team);

  // The words for each enumeration, in its order.
  static std::vector<std::string> attribute_types() {
    return {"flag", "number", "string", "list", "map"};
  }
  static std::vector<std::string> party_values() { return {"own", "mean", "min", "max"}; }
  static std::vector<std::string> figure_kinds() {
    return {"", "count", "mean", "min", "max", "sum"};
  }
  static std::vector<std::string> relations() { return {"<", "<=", "=", "!=", ">=", ">"}; }

  static std::string of(const bot_rules& bots) {
    return table("after", bots.after, "min_humans", bots.min_humans, "humans",
                 bots.humans_together ? "together" : "spread");
  }
  static std::string of(const preference_weights& prefer) {
    return table("latency", prefer.latency, "party_size", prefer.party_size);
  }
  static std::string of(const cooldown_rules& rules) {
    return table("start", rules.start, "max", rules.max, "forget_after", rules.forget_after);
  }
  static std::string of(const party_rules& parties) {
    return table("max_size", parties.max_size, "away_timeout", parties.away_timeout);
  }
  static std::string of(const guess_limits& codes) {
    return table("per_player", codes.per_player, "per_cluster", codes.per_cluster, "within",
                 codes.within);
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

struct printed_key {
  std::string key;  ///< Dotted, where the value lies in a table of its own.
  std::string value;
  std::string public_value;  ///< Set if `value` may hold credentials.
};

struct printed_keys : std::vector<printed_key> {
  /// What is unset or empty is left out.
  void add(const std::string& key, const auto& value) {
    if constexpr (requires { value.has_value(); }) {
      if (value) add(key, *value);
    } else if constexpr (requires { value.empty(); }) {
      if (!value.empty()) push_back({key, toml_value::of(value)});
    } else {
      push_back({key, toml_value::of(value)});
    }
  }
};

}  // namespace greenroom
