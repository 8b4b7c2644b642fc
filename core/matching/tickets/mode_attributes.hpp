#pragma once

// What a mode's `attributes`, `rating_from`, `blocks_from` and `allow` make of a request.

#include <optional>
#include <string>

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// Whether `apply_attributes` can change a request.
[[nodiscard]] inline bool changes_requests(const mode_rules& mode) {
  return !mode.attributes.empty() || !mode.rating_from.empty() || !mode.blocks_from.empty();
}

/// Gives each player the mode's declared attributes as their own, and the rating and the blocks
/// that those stand for. It does what it can even for a request that it refuses.
std::optional<validation_error> apply_attributes(const std::string& mode_name,
                                                 const mode_rules& mode, ticket_request& request);

/// Gives an entrant's `details` the attributes of the ticket and of its players.
void move_attributes(ticket_request& request, entrant::extras& details);

/// Names the first of a player's attributes that the filters do not take.
[[nodiscard]] std::optional<validation_error> find_unallowed(const value_filters& filters,
                                                             const ticket_request& request,
                                                             std::size_t player);

/// The same for any of the players.
[[nodiscard]] std::optional<validation_error> find_unallowed(const value_filters& filters,
                                                             const ticket_request& request);

}  // namespace greenroom
