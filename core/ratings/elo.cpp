#include <numbers>

#include "core/ratings/portable_math.hpp"
#include "core/ratings/systems.hpp"

namespace greenroom {

skill after_elo(skill player, const standings& match) {
  constexpr double k_factor = 32;
  constexpr double points_for_tenfold_odds = 400;

  const rated_side& own = match.sides[match.own];
  double surprise = 0;
  for (const rated_side& other : match.sides) {
    if (&other == &own) continue;
    const double odds_against =
        portable_exp((other.rating - own.rating) / points_for_tenfold_odds * std::numbers::ln10);
    surprise += match.score_against(other) - 1 / (1 + odds_against);
  }
  player.rating += k_factor * surprise / static_cast<double>(match.sides.size() - 1);
  return player;
}

}  // namespace greenroom
