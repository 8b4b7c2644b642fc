#pragma once

#include <string_view>

#include "tools/simulate/simulation.hpp"

namespace greenroom {

inline constexpr std::string_view roles_keys = "roles = { tank = 1, damage = 3, support = 1 }";

struct run_result {
  double cost = 0;  ///< Of a player.
  mode_summary summary;
};

[[nodiscard]] rulebook rules_of_game(std::string_view keys);

/// Runs a trace in the mode with these keys. Throws if a match breaks a rule, since good figures
/// would then mean nothing.
run_result run(trace arrivals, std::string_view keys, simulation_hooks hooks = {});

}  // namespace greenroom
