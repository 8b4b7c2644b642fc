#include <algorithm>
#include <memory>

#include <absl/time/time.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "core/matching/rules/widening.hpp"
#include "node/config/rules_file.hpp"
#include "tools/cli/commands.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

/// Such as "5 v 5", "1 v 3-4", "25 teams of 4" or "halls of 5".
std::string describe_teams(const mode_rules& mode) {
  if (mode.kind == mode_kind::hall) return fmt::format("halls of {}", mode.hall.size);
  std::vector<std::string> sizes;
  sizes.reserve(mode.teams.size());
  for (const team_rules& team : mode.teams) {
    sizes.push_back(team.min == team.max ? fmt::to_string(team.max)
                                         : fmt::format("{}-{}", team.min, team.max));
  }
  if (sizes.size() == 1) return "one team of " + sizes.front();
  if (sizes.size() > 2 && std::ranges::count(sizes, sizes.front()) == std::ssize(sizes)) {
    return fmt::format("{} teams of {}", sizes.size(), sizes.front());
  }
  return fmt::to_string(fmt::join(sizes, " v "));
}

std::string describe_window(const std::optional<widening>& window) {
  if (!window) return "none";
  if (widest(*window) == window->start) return fmt::to_string(window->start);
  if (widest(*window) == lifted) return fmt::format("{} to any", window->start);
  return fmt::format("{} to {}", window->start, widest(*window));
}

/// Such as "ready check, webhook, backfill, ratings".
std::string describe_life(const mode_rules& mode) {
  std::vector<std::string_view> steps;
  if (mode.ready_check > 0ms) steps.emplace_back("ready check");
  for (const auto& [region, allocator] : mode.allocators) {
    const std::string_view kind = allocator.kind == allocator_kind::agones ? "agones" : "webhook";
    if (std::ranges::count(steps, kind) == 0) steps.push_back(kind);
  }
  if (mode.backfill) steps.emplace_back("backfill");
  if (mode.ratings != rating_system::none) steps.emplace_back("ratings");
  return steps.empty() ? "-" : fmt::to_string(fmt::join(steps, ", "));
}

void check_rules(const std::string& file) {
  const rulebook book = read_rules(file);
  text_table modes{{"mode", "players", "regions", "window", "timeout", "with"}};
  for (const auto& [name, mode] : book.modes) {
    modes.add({name, describe_teams(mode), fmt::to_string(fmt::join(mode.regions, ", ")),
               describe_window(mode.window), absl::FormatDuration(absl::FromChrono(mode.timeout)),
               describe_life(mode)});
  }
  fmt::print("{} is valid.\n\n{}", file, modes.to_string());
}

}  // namespace

void add_check_command(CLI::App& app) {
  const auto file = std::make_shared<std::string>();
  CLI::App* check = app.add_subcommand("check", "Validate a configuration, and list its modes");
  check->add_option("file", *file, "The configuration")->type_name("FILE")->required();
  check->footer(
      "An unknown key is an error, and so is a mode that could never make a match.\n\n"
      "  greenroom check configs/duel.toml");
  check->callback([file] { check_rules(*file); });
}

}  // namespace greenroom
