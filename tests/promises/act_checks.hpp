// What the promises mean for operators' acts. The checkers of checkers.hpp include these.
#pragma once

#include "tests/promises/checkers.hpp"

namespace greenroom {

/// Each act that was acknowledged is in the feed, with who did it.
[[nodiscard]] breaches check_acts_are_told(const history& seen);

/// While a ban lasts, no ticket with its player is made or matched in its modes.
[[nodiscard]] breaches check_bans(const history& seen);

/// Only an open queue makes matches. A paused one times nobody out, and a closed one takes no
/// ticket.
[[nodiscard]] breaches check_queue_states(const history& seen);

}  // namespace greenroom
