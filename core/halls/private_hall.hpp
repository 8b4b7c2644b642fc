// Who may sit where in a private hall, and who plays its rounds.
#pragma once

#include "core/matching/tickets/entrant.hpp"
#include "core/rules_in_force.hpp"
#include "messages/events.hpp"

namespace greenroom {

/// Applies the mode's attributes to a request, or says which of them keeps it out of any hall.
[[nodiscard]] std::optional<validation_error> read_for_private_hall(const std::string& mode_name,
                                                                    const mode_rules& mode,
                                                                    ticket_request& request);

/// Friends choose each other, so ratings, bands and latency do not count. Blocks do, and so does a
/// `same` attribute that the ticket gives, unless its rule lapses.
///
/// - One who joins gets the best of their idols that no member holds, and a seat in the emptiest
///   team, or else among the spectators. A seat that is kept for them is theirs to take again.
/// - A round has all who are present. Bots take the other seats, if the mode has them.
[[nodiscard]] hall_ruling rule_in_private(const private_hall_state& hall,
                                          const hall_request& request,
                                          const queue_assignment& queue);

}  // namespace greenroom
