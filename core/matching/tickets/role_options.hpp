#pragma once

#include <optional>
#include <string>

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// A party whose ratings by role allow more role options than this waits with the first ones only.
inline constexpr std::size_t most_role_options = 32;

/// Where the mode keeps ratings, the ledger gives one to a player who brought none.
[[nodiscard]] inline bool must_bring_rating(const mode_rules& mode) {
  return mode.window && mode.ratings == rating_system::none;
}

/// Gives a ticket its players. `details` must go to its `keep`, after its role options.
void add_players(entrant& ticket, entrant::extras& details,
                 std::span<const entrant::player> players);

/// Gives a ticket its next best role option, from an offer of each of its players.
void add_role_option(const mode_rules& mode, entrant& ticket, entrant::extras& details,
                     std::span<const offer> offers, int concessions = 0);

/// Gives `into` its players and its role options. Each role option fits some team.
[[nodiscard]] std::optional<validation_error> read_role_options(
    const std::string& mode_name, const mode_rules& mode, const seating& seats,
    const ticket_request& request, entrant& into, entrant::extras& details);

}  // namespace greenroom
