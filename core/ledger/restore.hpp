#pragma once

#include "core/ledger/ledger_state.hpp"

namespace greenroom {

/// The state for a new journal to start from, at position 1 and with no members. Nobody knows what
/// became of a live ticket after it was saved, so each expires. Halls and parties end, backfill
/// closes, and matches that have begun can still get their results.
[[nodiscard]] ledger_state restored(ledger_state saved, std::uint64_t entropy);

/// Only the rules, the ratings, the bans, the states of the queues and the seed of the signing key.
[[nodiscard]] ledger_state rules_and_ratings_of(const ledger_state& saved);

}  // namespace greenroom
