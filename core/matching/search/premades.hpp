#pragma once

// A party that faces smaller ones has an edge, which costs the match as a rating gap would. Under
// `adaptive` a party waits for a like opponent if one is expected to come for less than that cost,
// and it gives in to each gap once its wait has cost as much as that gap does.

#include "core/matching/queue/pool.hpp"

namespace greenroom {

/// In rating points, for teams whose parties differ by so many players. It rises steeply: a duo
/// among solo players is hardly felt, and five friends against five strangers decide the match.
[[nodiscard]] inline double premade_cost(const mode_rules& mode, int gap) {
  return mode.prefer.party_size * gap * gap * gap;
}

/// The widest gap that is not worth waiting out for a party that has just come.
[[nodiscard]] int party_gap_at_once(const mode_rules& mode, const pool& home, const entrant& party,
                                    cluster_time now);

/// The size of party that the ticket would still wait to see in every team. One means any.
[[nodiscard]] int party_floor_of(const mode_rules& mode, const entrant& ticket, cluster_time now);

/// When that next falls, or `never`.
[[nodiscard]] cluster_time next_party_floor_at(const mode_rules& mode, const entrant& ticket,
                                               cluster_time now);

}  // namespace greenroom
