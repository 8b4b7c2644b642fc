#pragma once

#include "tests/sim/world/sim_world.hpp"

namespace greenroom {

/// The machines that run a node from the start. The world has one more, for a node that joins.
inline constexpr std::size_t founding_machines = 3;

/// No fault lasts longer.
inline constexpr moment longest_fault = 4s;

/// Does one bad thing, chosen at random, and plans its end.
void inject_fault(sim_world& world);

/// Drains, stops and starts the node, within a second. Does nothing if it is not running.
void restart_gracefully(sim_world& world, std::size_t machine);

}  // namespace greenroom
