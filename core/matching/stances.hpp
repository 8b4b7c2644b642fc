#pragma once

#include <optional>
#include <string>

#include "core/matching/entrant.hpp"

namespace greenroom {

/// A party whose ratings by role allow more stances than this waits with the first ones only.
inline constexpr std::size_t most_stances = 32;

/// What one or more players of a ticket count as together.
[[nodiscard]] double party_rating(const mode_rules& mode, std::span<const stance::offer> players);

/// Gives `into` its players' roles and its stances. Each stance fits some team.
[[nodiscard]] std::optional<misfit> read_stances(const std::string& mode_name,
                                                 const mode_rules& mode, const seating& seats,
                                                 const ticket_request& request, entrant& into);

}  // namespace greenroom
