// Weng and Lin's Plackett-Luce model, with their letters and OpenSkill's constants. A team is as
// strong as the sum of its players.

#include <algorithm>
#include <cmath>

#include "core/ratings/portable_math.hpp"
#include "core/ratings/systems.hpp"

namespace greenroom {

skill after_openskill(skill player, const standings& match) {
  constexpr double tau = openskill_tau;
  constexpr double beta = openskill_first_deviation / 2;
  constexpr double kappa = 1e-4;
  const auto variance_of = [&](const rated_side& side) {
    return side.size * (side.variance + tau * tau);
  };
  const rated_side& own = match.sides[match.own];

  double c_squared = 0;
  for (const rated_side& side : match.sides) c_squared += variance_of(side) + beta * beta;
  const double c = std::sqrt(c_squared);

  // Each place is a contest among the teams that did no better. `field` is their strength, in
  // units of the player's own team's, and teams that tie share one contest.
  double field = 0;
  double omega = 0;
  double delta = 0;
  double tied = 0;
  for (std::size_t place = match.sides.size(); place-- > 0;) {
    const rated_side& side = match.sides[place];
    field += portable_exp((side.size * side.rating - own.size * own.rating) / c);
    ++tied;
    if (place > 0 && match.sides[place - 1].rank == side.rank) continue;
    if (side.rank <= own.rank) {
      const double chance = 1 / field;
      omega += (side.rank == own.rank ? 1 / tied : 0) - chance;
      delta += chance * (1 - chance);
    }
    tied = 0;
  }

  const double variance = player.deviation * player.deviation + tau * tau;
  const double gamma = std::sqrt(variance_of(own)) / c;
  player.rating += variance / c * omega;
  player.deviation =
      std::sqrt(variance * std::max(1 - variance / c_squared * gamma * delta, kappa));
  return player;
}

}  // namespace greenroom
