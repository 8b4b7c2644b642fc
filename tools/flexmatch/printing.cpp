// A translation as a file that a designer would have written.

#include <algorithm>
#include <span>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "node/config/printed_keys.hpp"
#include "tools/flexmatch/translation.hpp"

namespace greenroom::flexmatch {
namespace {

constexpr std::size_t line_width = 100;

class mode_printer {
public:
  explicit mode_printer(const translation& from) : from_{from} {}

  /// Users' names in it have been through `toml_key` or `toml_string`, so it has no line break.
  void comment(const std::string& words) {
    std::string line = "#";
    for (const auto word : absl::StrSplit(words, ' ')) {
      if (line.size() > 1 && line.size() + 1 + word.size() > line_width)
        text += std::exchange(line, "#") + '\n';
      line.append(" ").append(word.data(), word.size());
    }
    text += line + '\n';
  }

  void line(const std::string& key, const auto& value) {
    text += fmt::format("{} = {}\n", key, toml_value::of(value));
  }

  /// A key under the parts of the rule set that it comes from. One that is unset is left out.
  void key(const std::string& name, const auto& value) {
    printed_keys keys;
    keys.add(name, value);
    if (keys.empty()) return;
    credit(name);
    if constexpr (requires { value.begin()->second; }) {
      for (const auto& [attribute, item] : value) line(name + '.' += toml_key(attribute), item);
    } else if constexpr (requires { value.front().lapses; }) {
      std::vector<std::string> items;
      items.reserve(value.size());
      for (const auto& item : value) items.push_back(toml_value::of(item));
      list(name, items);
    } else {
      text += fmt::format("{} = {}\n", name, keys.front().value);
    }
  }

  void teams() {
    std::vector<std::string> items;
    const std::vector<team>& given = from_.set.teams;
    const std::vector<team_rules>& made = from_.mode.teams;
    for (std::size_t first = 0; first < given.size();) {
      const auto copies = static_cast<std::size_t>(
          std::ranges::count(given, given[first].declared, &team::declared));
      const auto group = std::span{made}.subspan(first, copies);
      team_rules shared = made[first];
      const bool are_alike = std::ranges::all_of(group, [&](const team_rules& one) {
        shared.name = one.name;
        return one == shared;
      });
      shared.name = given[first].declared;
      if (are_alike) items.push_back(toml_value::of(shared, static_cast<int>(copies)));
      for (const team_rules& one : group.first(are_alike ? 0 : copies))
        items.push_back(toml_value::of(one));
      first += copies;
    }
    credit("teams");
    list("teams", items);
  }

  std::string text;

private:
  void credit(const std::string& name) {
    const auto parts = from_.sources.find(name);
    if (parts == from_.sources.end() || parts->second.empty()) return;
    text += '\n';
    comment(fmt::format("From {}.", fmt::join(parts->second, ", ")));
  }

  void list(const std::string& name, const std::vector<std::string>& items) {
    const std::string on_one_line = fmt::format("{} = [{}]\n", name, fmt::join(items, ", "));
    text += on_one_line.size() <= line_width
                ? on_one_line
                : fmt::format("{} = [\n  {},\n]\n", name, fmt::join(items, ",\n  "));
  }

  const translation& from_;
};

}  // namespace

std::string print_translation(const translation& out, const std::string& mode_name) {
  const mode_rules& mode = out.mode;
  const mode_rules usual;
  mode_printer print{out};
  print.comment(
      fmt::format("{} FlexMatch rule set{}.",
                  out.differences.empty() ? "Allows the same matches as the" : "The nearest to the",
                  out.set.name.empty() ? "" : " " + toml_string(out.set.name)));
  for (const auto& [part, why] : out.differences)
    print.comment(fmt::format("DIFFERENCE in {}: {}", part, why));
  for (const std::string& remark : out.remarks) print.comment(remark);

  print.text += fmt::format("\n[modes.{}]\n", toml_key(mode_name));
  print.teams();
  if (std::ranges::any_of(mode.teams, [](const team_rules& one) { return one.after > 0ms; })) {
    print.comment(
        "Players gather until `after`, as they do between FlexMatch's passes. With \"0s\", a match "
        "starts as soon as it has its least size.");
  }
  print.line("fill", "required");
  print.line("strategy", "oldest_first");
  if (mode.timeout != usual.timeout) print.line("timeout", mode.timeout);
  if (mode.regions != usual.regions || mode.latency_required) print.line("regions", mode.regions);
  if (!mode.window) print.line("window", false);
  if (!mode.attributes.empty()) print.text += '\n';
  print.key("attributes", mode.attributes);
  print.key("rating_from", mode.rating_from);

  print.key("window", mode.window);
  if (mode.party_rating != usual.party_rating) print.line("party_rating", "max");
  print.key("max_latency", mode.max_latency);
  if (mode.latency_required) print.line("latency", "required");
  print.key("blocks_from", mode.blocks_from);
  print.key("allow", mode.allow);
  print.key("same", mode.same);
  print.key("overlap", mode.overlap);
  print.key("distinct", mode.distinct);
  print.key("distance", mode.distance);
  print.key("counts", mode.counts);
  print.key("max_size_gap", mode.max_size_gap);
  print.key("team_distance", mode.team_distance);
  print.key("player_distance", mode.player_distance);
  print.key("team_same", mode.team_same);
  print.key("team_distinct", mode.team_distinct);
  print.key("compare", mode.compare);
  return std::move(print.text);
}

}  // namespace greenroom::flexmatch
