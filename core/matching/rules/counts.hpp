#pragma once

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// How many of a ticket's players the rule counts. A list has a value for each player, and a
/// single value stands for them all.
[[nodiscard]] int counted_players(const count_rule& rule, const entrant& ticket);

}  // namespace greenroom
