#pragma once

// The adaptive strategy: a match that the rules allow is made once its gap costs no more than
// waiting for a closer one is expected to.
//
// With D arrivals a second for each rating point, holding out for a gap of G takes about 1 / (D G)
// seconds, which cost wait_worth each. The two costs are least together near
// G = sqrt(wait_worth / D): the ticket's sparseness. A match of N players needs N - 1 others within
// its gap. The gap that is tolerated starts at a share of that, and grows with the wait.

#include "core/matching/queue/arrival_history.hpp"
#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

[[nodiscard]] bool is_patient(const mode_rules& mode);

/// In rating points. Infinite where the history says nothing, so that nobody waits on a guess.
[[nodiscard]] double sparseness_at(const mode_rules& mode, const arrival_history& arrivals,
                                   double rating, cluster_time now);

/// The highest rating less the lowest.
[[nodiscard]] double spread_of(candidates tickets);

/// From then on the ticket waits for nothing better: no match is so poor that expiring would be.
[[nodiscard]] cluster_time last_call_for(const entrant& ticket);

/// From when a match of these tickets is worth making, if arrivals go on.
[[nodiscard]] cluster_time worth_making_from(const mode_rules& mode, candidates tickets);

/// What a candidate's wait counts for when the best one is chosen, in rating points.
[[nodiscard]] double credit_for_waiting(const mode_rules& mode, duration waited);

}  // namespace greenroom
