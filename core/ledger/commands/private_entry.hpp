#pragma once

#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {

/// The last step of a `create_ticket` with an `entry`: it opens a private hall, or joins one. A
/// wrong code is refused, and counted. That outcome `is_new` for a short code that nobody has tried
/// lately.
[[nodiscard]] outcome enter_private_hall(ledger_data& db, const create_ticket& asked);

}  // namespace greenroom
