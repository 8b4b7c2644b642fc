#pragma once

// Each system's step for one player. `rate` deals with what they have in common.

#include <cstddef>
#include <cstdint>
#include <span>

#include "messages/result.hpp"

namespace greenroom {

inline constexpr double first_rating = 1500;
inline constexpr double glicko_scale = 173.7178;
inline constexpr double glicko_first_deviation = 350;
inline constexpr double glicko_first_volatility = 0.06;
inline constexpr double points_per_mu = first_rating / 25;
inline constexpr double openskill_first_deviation = first_rating / 3;
inline constexpr double openskill_tau = first_rating / 300;  ///< Each match adds it to a deviation.

/// A team before the match.
struct rated_side {
  std::uint64_t rank = 0;
  double rating = 0;    ///< Its players' mean.
  double variance = 0;  ///< The mean of their squared deviations.
  double size = 1;
};

/// How a match went for one player.
struct standings {
  std::span<const rated_side> sides;  ///< At least two, best first.
  std::size_t own = 0;

  /// 1 for a win, a half for a tie and 0 for a loss.
  [[nodiscard]] double score_against(const rated_side& other) const {
    if (sides[own].rank == other.rank) return 1.0 / 2;
    return sides[own].rank < other.rank ? 1 : 0;
  }
};

[[nodiscard]] skill after_elo(skill player, const standings& match);
[[nodiscard]] skill after_glicko2(skill player, const standings& match);
[[nodiscard]] skill after_openskill(skill player, const standings& match);

}  // namespace greenroom
