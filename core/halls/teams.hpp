// The teams of a hall mode, with the spectators as one more after the last.
#pragma once

#include "messages/rules.hpp"

namespace greenroom {

/// The name of a member's team, which is stored as empty where the mode has only one. So a hall
/// outlives rules that name its one team anew.
[[nodiscard]] inline std::string_view team_name(const mode_rules& mode, const std::string& stored) {
  return stored.empty() ? mode.teams.front().name : stored;
}

[[nodiscard]] inline std::string stored_team(const mode_rules& mode, std::size_t index) {
  if (index == mode.teams.size()) return std::string{spectator_team};
  return mode.teams.size() == 1 ? std::string{} : mode.teams[index].name;
}

/// Empty if the mode has no such team.
[[nodiscard]] inline std::optional<std::size_t> team_index(const mode_rules& mode,
                                                           std::string_view name) {
  if (name.empty()) return 0;
  const auto found = std::ranges::find(mode.teams, name, &team_rules::name);
  if (found == mode.teams.end() && name != spectator_team) return std::nullopt;
  return found - mode.teams.begin();
}

[[nodiscard]] inline std::vector<int> seats_by_team(const mode_rules& mode) {
  std::vector<int> seats;
  seats.reserve(mode.teams.size() + 1);
  for (const team_rules& team : mode.teams) seats.push_back(team.max);
  seats.push_back(mode.hall.spectators);
  return seats;
}

}  // namespace greenroom
