#pragma once

#include <cstdint>

#include "messages/rules.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

/// About the most memory that one of a mode's queues takes for a ticket, with its indexes. A
/// ticket waits in many queues, and what is a byte of its request can be a hundred there.
[[nodiscard]] std::uint32_t bytes_in_queue(const mode_rules& mode, const ticket_request& request);

}  // namespace greenroom
