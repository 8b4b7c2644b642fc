#pragma once

#include <variant>

#include "core/matching/tickets/entrant.hpp"
#include "core/rules_in_force.hpp"
#include "messages/commands.hpp"

namespace greenroom {

/// Whether the request opens or joins a private hall, or names a hall mode and no other.
[[nodiscard]] bool is_for_hall(const rulebook& book, const ticket_request& request);

/// The command for such a request, or why it can never be seated. A public ticket's best region
/// comes first among its queues. The caller draws the entropy for a new private hall.
[[nodiscard]] std::variant<create_ticket, validation_error> admit_to_hall(
    const rules_in_force& rules, const ticket_request& request);

}  // namespace greenroom
