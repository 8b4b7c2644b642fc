#pragma once

// The promises as they apply from the ready check to the result.

#include <string>

#include "tests/promises/checkers.hpp"

namespace greenroom {

/// Whether the match's players can change, so that no two sightings of it need agree.
[[nodiscard]] bool has_backfill(const history& seen, const seen_match& match);

/// The feed has no gap or repeat, and tells of each ticket's start and end once.
[[nodiscard]] breaches check_feed(const history& seen);

/// A match has one server, which was allocated for it, and which nobody saw before the commit. A
/// server whose match never began is reported.
[[nodiscard]] breaches check_servers(const history& seen);

/// A match that backfill changes keeps its size, its rules and its sides, and takes nobody once it
/// is stopped.
[[nodiscard]] breaches check_backfill(const history& seen);

/// Only a player who declined, kept silent or left gets a cooldown, unless an operator sets it.
[[nodiscard]] breaches check_cooldowns(const history& seen);

/// Each result changed each of its players' ratings once, unless it was voided.
[[nodiscard]] breaches check_results(const history& seen);

}  // namespace greenroom
