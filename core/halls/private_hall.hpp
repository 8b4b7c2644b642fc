#pragma once

// Who may sit in a private hall, and who plays its rounds. The ledger decides both, so a change to
// either is a change to the ledger's behaviour.

#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "core/ledger/tables/hall_table.hpp"
#include "core/matching/tickets/entrant.hpp"
#include "core/rules_in_force.hpp"
#include "messages/lineup.hpp"
#include "messages/refusal.hpp"

namespace greenroom {

/// Applies the mode's attributes to a request, or says which of them keeps it out of any hall.
[[nodiscard]] std::optional<validation_error> read_for_private_hall(const std::string& mode_name,
                                                                    const mode_rules& mode,
                                                                    ticket_request& request);

/// The seats that a party would take, each with the best idol that no member holds, or why it
/// cannot come in. A seat that is kept for one of the party is theirs to take again.
///
/// Friends choose each other, so ratings, bands and latency do not count. Blocks do, and so does a
/// `same` attribute that the ticket gives, unless its rule lapses.
[[nodiscard]] std::variant<std::vector<hall_member>, refusal> seats_for(
    const ticket_request& request, const hall_record& hall, const mode_rules& mode);

/// Those of a request's attributes that the mode wants equal.
[[nodiscard]] attribute_map same_attributes(const ticket_request& request, const mode_rules& mode);

/// The match of those who are present. Bots take the other seats, if the mode has them.
[[nodiscard]] lineup round_lineup(const hall_record& hall,
                                  std::span<const std::pair<ticket_serial, ticket_request>> present,
                                  const queue_name& place, const mode_rules& mode);

}  // namespace greenroom
