#pragma once

#include <variant>

#include "core/rules_in_force.hpp"
#include "messages/commands.hpp"
#include "messages/views.hpp"

namespace greenroom {

/// Turns a well-formed request, with its id, into the command that queues it in every mode and
/// region that could match it. One that can never match gets `invalid_request`, with the reason,
/// and the field in `details["field"]`.
[[nodiscard]] std::variant<create_ticket, error_view> admit(const rules_in_force& rules,
                                                            const ticket_request& request);

}  // namespace greenroom
