#pragma once

// The ledger runs these on every node and in every replay, so they give the same bits on every
// machine: they use no arithmetic but what IEEE 754 defines exactly.

#include <cstdint>
#include <optional>
#include <vector>

#include "messages/result.hpp"

namespace greenroom {

/// A player of whom nothing is known.
[[nodiscard]] skill newcomer(rating_system system);

struct contestant {
  skill is;
  bool left = false;  ///< Rated as if their team had come last, whatever it did.
  /// For one who came by backfill, the share of the match that they played. Unless they left, they
  /// gain in proportion to it, and lose nothing.
  std::optional<double> late_share;
};

struct ranked_team {
  std::uint32_t rank = 0;  ///< Lower is better, and ties are equal.
  std::vector<contestant> players;
};

/// Updates each contestant for one match. Teams without players count for nothing, and unless two
/// have players nobody's skill changes. Finite skills stay finite. With
/// `compares_means`, no system takes a larger team for a stronger one.
void rate(rating_system system, std::vector<ranked_team>& teams, bool compares_means = false);

/// Each whole week without a match is one of Glickman's rating periods without a game. It adds to
/// the deviation, if there is one, up to a newcomer's.
[[nodiscard]] skill after_absence(skill player, duration away);

}  // namespace greenroom
