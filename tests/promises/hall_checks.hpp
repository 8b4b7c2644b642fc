#pragma once

// What the promises mean for halls. The checkers of checkers.hpp include these.

#include "tests/promises/checkers.hpp"

namespace greenroom {

/// No hall is overfull or has an idol or a player twice, and a private one has one master. In a
/// match each idol is one that its player listed. In a public hall's, nobody yields a first idol
/// early or needlessly, and it starts short or with bots only after its wait. A private round has
/// those who were present, in their teams, and ready if they had to be. A barred player stays out.
[[nodiscard]] breaches check_hall_rules(const history& seen);

/// A seated ticket is in its hall. A hall has one state at each version, never goes back, and keeps
/// its code. A lock keeps newcomers out, and new settings clear the ready marks. Each round is one
/// match, and each match one round.
[[nodiscard]] breaches check_hall_replies(const history& seen);

}  // namespace greenroom
