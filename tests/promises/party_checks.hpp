// What the promises mean for parties. The checkers of checkers.hpp include these.
#pragma once

#include "tests/promises/checkers.hpp"

namespace greenroom {

/// A party's live ticket has exactly its members, so a stale party is never matched. Every member
/// asked to be one, the leader is one of them, and there are not too many.
[[nodiscard]] breaches check_party_rules(const history& seen);

/// A player is in one party at a time.
[[nodiscard]] breaches check_one_party_each(const history& seen);

/// A party has one state at each version, never goes back, and keeps its code.
[[nodiscard]] breaches check_party_replies(const history& seen);

}  // namespace greenroom
