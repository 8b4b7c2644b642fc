#pragma once

// The ledger runs these on every node and in every replay, so they give the same bits on every
// machine: they use no arithmetic but what IEEE 754 defines exactly.

#include <cstdint>
#include <vector>

#include "messages/result.hpp"

namespace greenroom {

/// A player of whom nothing is known.
[[nodiscard]] skill newcomer(rating_system system);

struct contestant {
  skill is;
  bool left = false;  ///< Rated as if their team had come last, whatever it did.
};

struct ranked_team {
  std::uint32_t rank = 0;  ///< Lower is better, and ties are equal.
  std::vector<contestant> players;
};

/// Updates each contestant for one match. Teams without players count for nothing, and unless two
/// have players nobody's skill changes. Finite skills stay finite.
void rate(rating_system system, std::vector<ranked_team>& teams);

}  // namespace greenroom
