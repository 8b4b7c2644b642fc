#include "node/config/setting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <toml++/toml.h>

#include "messages/rules.hpp"
#include "node/config/durations.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr std::size_t longest_text = 4096;
constexpr auto longest_span = std::chrono::days{365};
constexpr std::size_t most_typos = 2;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string toml_string(std::string_view text) {
  const toml::value<std::string> value{text};
  std::ostringstream out;
  out << toml::toml_formatter{value, toml::format_flags::allow_unicode_strings};
  return out.str();
}

class setting_builder {
public:
  std::string_view source_name;

  [[nodiscard]] setting build(const toml::node& node, const std::string& path) const {
    setting built;
    built.place_ =
        path.empty() ? std::string{source_name}
                     : fmt::format("{}, line {}: {}", source_name, node.source().begin.line, path);
    if (const auto* table = node.as_table()) {
      built.value_ = setting::table_tag{};
      for (const auto& [key, value] : in_file_order(*table)) {
        built.children_.push_back(build(*value, path.empty() ? key : path + '.' += key));
        built.children_.back().key_ = key;
      }
    } else if (const auto* list = node.as_array()) {
      built.value_ = setting::list_tag{};
      for (const toml::node& item : *list) {
        built.children_.push_back(build(item, fmt::format("{}[{}]", path, built.children_.size())));
      }
    } else if (const auto* flag = node.as_boolean()) {
      built.value_ = flag->get();
    } else if (const auto* whole = node.as_integer()) {
      built.value_ = static_cast<double>(whole->get());
    } else if (const auto* real = node.as_floating_point()) {
      built.value_ = real->get();
    } else if (const auto* text = node.as_string()) {
      built.value_ = text->get();
    }
    return built;
  }

private:
  using entry = std::pair<std::string, const toml::node*>;

  static std::vector<entry> in_file_order(const toml::table& table) {
    std::vector<entry> entries;
    for (const auto& [key, value] : table) entries.emplace_back(key.str(), &value);
    std::stable_sort(entries.begin(), entries.end(), [](const entry& a, const entry& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    return entries;
  }
};

setting setting::parse(std::string_view toml, std::string_view source_name) {
  try {
    return setting_builder{source_name}.build(toml::parse(toml), "");
  } catch (const toml::parse_error& error) {
    throw input_error{fmt::format("{}, line {}: {}", source_name, error.source().begin.line,
                                  error.description())};
  }
}

bool setting::flag() const {
  if (!is_flag()) reject("must be true or false");
  return std::get<bool>(value_);
}

double setting::number(double lowest, double highest) const {
  const auto* value = std::get_if<double>(&value_);
  if (value == nullptr || std::isnan(*value) || *value < lowest || *value > highest) {
    reject(fmt::format("must be a number from {} to {}", lowest, highest));
  }
  return *value;
}

std::uint64_t setting::whole(std::uint64_t lowest, std::uint64_t highest) const {
  const auto* value = std::get_if<double>(&value_);
  if (value == nullptr || *value != std::floor(*value) || *value < static_cast<double>(lowest) ||
      *value > static_cast<double>(highest)) {
    reject(fmt::format("must be a whole number from {} to {}", lowest, highest));
  }
  return static_cast<std::uint64_t>(*value);
}

std::uint16_t setting::players(std::uint16_t lowest) const {
  return static_cast<std::uint16_t>(whole(lowest, max_match_players));
}

std::string setting::name() const {
  const auto* text = std::get_if<std::string>(&value_);
  if (text == nullptr || text->empty() || text->size() > longest_setting_name) {
    reject(fmt::format("must be a name in quotes, of 1 to {} bytes", longest_setting_name));
  }
  return *text;
}

std::string setting::text() const {
  const auto* text = std::get_if<std::string>(&value_);
  if (text == nullptr || text->empty() || text->size() > longest_text ||
      std::ranges::any_of(*text, absl::ascii_iscntrl)) {
    reject(fmt::format("must be one line of text in quotes, of 1 to {} bytes", longest_text));
  }
  return *text;
}

std::vector<std::string> setting::names() const {
  if (!is_list()) return {name()};
  std::vector<std::string> found;
  for (const setting& item : children_) {
    std::string next = item.name();
    if (std::ranges::count(found, next) > 0) item.reject(fmt::format("repeats \"{}\"", next));
    found.push_back(std::move(next));
  }
  return found;
}

scalar setting::any_scalar() const {
  if (is_flag()) return flag();
  if (const auto* text = std::get_if<std::string>(&value_)) return *text;
  const auto* value = std::get_if<double>(&value_);
  if (value == nullptr || !std::isfinite(*value)) {
    reject("must be a string, a number, true or false");
  }
  return *value;
}

duration setting::span(duration shortest) const {
  return span_in(std::get_if<std::string>(&value_), shortest);
}

duration setting::key_as_span() const {
  return span_in(&key_, 1ms);
}

duration setting::span_in(const std::string* text, duration shortest) const {
  const std::optional<duration> parsed = text == nullptr ? std::nullopt : parse_duration(*text);
  if (!parsed) reject(R"(must be a duration in quotes, such as "500ms", "10s", "5m" or "2h")");
  const duration value = *parsed;
  if (value < shortest || value > longest_span) {
    reject(fmt::format("must be from {}ms to {} days", shortest.count(), longest_span.count()));
  }
  return value;
}

std::size_t setting::one_of(const std::vector<std::string>& words) const {
  if (const auto* text = std::get_if<std::string>(&value_)) {
    const auto found = std::ranges::find(words, absl::AsciiStrToLower(*text));
    if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  }
  reject(fmt::format("must be \"{}\"", fmt::join(words, "\" or \"")));
}

const std::vector<setting>& setting::list() const {
  if (!is_list()) reject("must be a list, in [ ]");
  return children_;
}

const std::vector<setting>& setting::entries() const {
  if (!is_table()) reject("must be a table of keys and values");
  for (const setting& entry : children_) {
    if (entry.key_.empty() || entry.key_.size() > longest_setting_name) {
      entry.reject(fmt::format("a name must have 1 to {} bytes", longest_setting_name));
    }
  }
  return children_;
}

const setting* setting::find(std::string_view key) const {
  known_keys_.emplace(key);
  const auto found = std::ranges::find(entries(), key, &setting::key_);
  return found == children_.end() ? nullptr : &*found;
}

const setting& setting::require(std::string_view key) const {
  const setting* found = find(key);
  if (found == nullptr) reject(fmt::format("needs the key {}", key));
  return *found;
}

void setting::reject_unknown_keys() const {
  for (const setting& entry : entries()) {
    if (known_keys_.contains(entry.key_)) continue;
    const auto typos = [typed = absl::AsciiStrToLower(entry.key_)](const std::string& known) {
      return edit_distance(typed, known);
    };
    const auto nearest = std::ranges::min_element(known_keys_, {}, typos);
    if (nearest != known_keys_.end() && typos(*nearest) <= most_typos) {
      entry.reject(fmt::format("unknown key; did you mean {}?", *nearest));
    }
    entry.reject(fmt::format("unknown key; the keys here are {}", fmt::join(known_keys_, ", ")));
  }
}

void setting::reject(std::string_view problem) const {
  throw input_error{fmt::format("{}: {}", place_, problem)};
}

}  // namespace greenroom
