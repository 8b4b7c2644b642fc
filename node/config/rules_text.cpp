#include "node/config/rules_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "node/config/keys.hpp"

namespace greenroom {
namespace {

void compare_keys(const std::string& prefix, const printed_keys& before, const printed_keys& after,
                  std::vector<rule_difference>& found) {
  const auto shown = [](const printed_key& key) {
    return key.public_value.empty() ? key.value : key.public_value;
  };
  for (const printed_key& old : before) {
    const auto now = std::ranges::find(after, old.key, &printed_key::key);
    if (now == after.end()) {
      found.push_back({prefix + old.key, shown(old), ""});
    } else if (now->value != old.value) {
      found.push_back({prefix + old.key, shown(old), shown(*now)});
    }
  }
  for (const printed_key& now : after) {
    if (std::ranges::count(before, now.key, &printed_key::key) == 0) {
      found.push_back({prefix + now.key, "", shown(now)});
    }
  }
}

}  // namespace

std::string print_rules(const rulebook& book) {
  std::string text;
  const auto print = [&](const printed_keys& keys) {
    for (const printed_key& each : keys) text += fmt::format("{} = {}\n", each.key, each.value);
  };
  print(top_level_keys(book));
  for (const auto& [name, mode] : book.modes) {
    text += fmt::format("\n[modes.{}]\n", toml_key(name));
    print(keys_of_mode(mode));
  }
  return text;
}

std::vector<rule_difference> differences(const rulebook& before, const rulebook& after) {
  std::vector<rule_difference> found;
  compare_keys("", top_level_keys(before), top_level_keys(after), found);
  for (const auto& [name, old] : before.modes) {
    const std::string key = "modes." + toml_key(name);
    if (const auto now = after.modes.find(name); now == after.modes.end()) {
      found.push_back({key, "{ ... }", ""});
    } else {
      compare_keys(key + ".", keys_of_mode(old), keys_of_mode(now->second), found);
    }
  }
  for (const auto& [name, now] : after.modes) {
    if (!before.modes.contains(name)) found.push_back({"modes." + toml_key(name), "", "{ ... }"});
  }
  return found;
}

}  // namespace greenroom
