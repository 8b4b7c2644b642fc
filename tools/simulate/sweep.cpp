#include "tools/simulate/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <toml++/toml.h>

#include "node/config/durations.hpp"
#include "node/config/rules_file.hpp"
#include "node/config/rules_text.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

using key_path = std::vector<std::string>;

bool has_key(const toml::table& file, const key_path& path) {
  const toml::node* at = &file;
  for (const std::string& part : path) {
    at = at->is_table() ? at->as_table()->get(part) : nullptr;
    if (at == nullptr) return false;
  }
  return true;
}

void set_key(toml::table& file, const key_path& path, const std::string& value) {
  toml::table* at = &file;
  for (std::size_t i = 0; i + 1 < path.size(); ++i) {
    if (at->get_as<toml::table>(path[i]) == nullptr) at->insert_or_assign(path[i], toml::table{});
    at = at->get_as<toml::table>(path[i]);
  }
  if (double number = 0; absl::SimpleAtod(value, &number)) {
    at->insert_or_assign(path.back(), number);
  } else if (value == "true" || value == "false") {
    at->insert_or_assign(path.back(), value == "true");
  } else {
    at->insert_or_assign(path.back(), value);
  }
}

std::vector<key_path> paths_for(const toml::table& file, const std::set<std::string>& modes,
                                const std::string& key) {
  const key_path parts = absl::StrSplit(key, '.');
  if (parts.front() == "modes" && (parts.size() < 3 || !has_key(file, {"modes", parts[1]}))) {
    throw input_error{fmt::format("--sweep: {} is no key of a mode of the configuration", key)};
  }
  if (file.contains(parts.front())) return {parts};

  std::vector<key_path> in_all;
  std::vector<key_path> in_use;
  for (const std::string& mode : modes) {
    key_path& path = in_all.emplace_back(key_path{"modes", mode});
    path.insert(path.end(), parts.begin(), parts.end());
    if (has_key(file, path)) in_use.push_back(path);
  }
  return in_use.empty() ? in_all : in_use;
}

}  // namespace

void rules_sweep::sort() {
  std::ranges::stable_sort(steps, {}, [](const step& each) {
    if (double number = 0; absl::SimpleAtod(each.value, &number)) return number;
    const std::optional<duration> span = parse_duration(each.value);
    return span ? to_seconds(*span) : HUGE_VAL;
  });
}

rules_sweep plan_sweep(const rulebook& book, const std::set<std::string>& modes,
                       const std::string& text) {
  const std::pair<std::string, std::string> halves = absl::StrSplit(text, absl::MaxSplits('=', 1));
  std::vector<std::string> values = absl::StrSplit(halves.second, ',', absl::SkipWhitespace{});
  rules_sweep sweep{.key = std::string{absl::StripAsciiWhitespace(halves.first)}};
  if (sweep.key.empty() || values.size() < 2 || values.size() > rules_sweep::most_values) {
    throw input_error{
        fmt::format("--sweep takes a key and 2 to {} values, such as "
                    "window.step=10,25,50,100",
                    rules_sweep::most_values)};
  }

  toml::table file = toml::parse(print_rules(book));
  const std::vector<key_path> paths = paths_for(file, modes, sweep.key);
  sweep.steps.reserve(values.size());
  for (std::string& value : values) {
    absl::StripAsciiWhitespace(&value);
    for (const key_path& path : paths) set_key(file, path, value);
    std::ostringstream changed;
    changed << file;
    try {
      sweep.steps.push_back({value, parse_rules(changed.str(), "")});
    } catch (const input_error& error) {
      // Its line is one of a file that the user never saw.
      const std::string_view problem = error.what();
      throw input_error{fmt::format("--sweep at {}{}", value, problem.substr(problem.find(": ")))};
    }
  }
  return sweep;
}

}  // namespace greenroom
