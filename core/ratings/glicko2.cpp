// Glickman's Glicko-2, with his letters. A match is one rating period, in which a player meets each
// other team as one opponent, with the odds that their own team's mean gives.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/ratings/portable_math.hpp"
#include "core/ratings/systems.hpp"

namespace greenroom {
namespace {

constexpr double glicko_tau = 0.5;

/// Keeps a player who throws games from buying larger steps without end.
constexpr double highest_volatility = 0.1;

/// A place among a hundred teams is one performance, and says far less than 99 games would.
constexpr double most_games_in_a_match = 3;

/// Finds the root of Glickman's f by the Illinois method.
double next_volatility(double sigma, double phi, double v, double delta) {
  constexpr double tolerance = 1e-6;
  constexpr int most_steps = 64;
  const double spread = phi * phi + v;
  const double excess = delta * delta - spread;
  const double start = portable_log(sigma * sigma);
  const auto f = [&](double x) {
    const double grown = portable_exp(x);
    return grown * (excess - grown) / (2 * (spread + grown) * (spread + grown)) -
           (x - start) / (glicko_tau * glicko_tau);
  };

  // f's first term is above -1/2, so with this tau one step down always brackets the root.
  double a = start;
  double b = excess > 0 ? portable_log(excess) : start - glicko_tau;
  double at_a = f(a);
  double at_b = f(b);
  for (int step = 0; step < most_steps && std::abs(b - a) > tolerance && at_a != at_b; ++step) {
    const double c = a + (a - b) * at_a / (at_b - at_a);
    const double at_c = f(c);
    if (at_c * at_b <= 0) {
      a = b;
      at_a = at_b;
    } else {
      at_a /= 2;
    }
    b = c;
    at_b = at_c;
  }
  return portable_exp(a / 2);
}

}  // namespace

skill after_glicko2(skill player, const standings& match) {
  // Beyond this the expected score rounds to 1, and the game would have no variance.
  constexpr double longest_log_odds = 20;
  constexpr double pi_squared = std::numbers::pi * std::numbers::pi;

  const rated_side& own = match.sides[match.own];
  const double weight =
      std::min(1.0, most_games_in_a_match / static_cast<double>(match.sides.size() - 1));
  double information = 0;
  double surprise = 0;
  for (const rated_side& other : match.sides) {
    if (&other == &own) continue;
    const double g =
        1 / std::sqrt(1 + 3 * other.variance / (glicko_scale * glicko_scale) / pi_squared);
    const double log_odds = std::clamp(g * (own.rating - other.rating) / glicko_scale,
                                       -longest_log_odds, longest_log_odds);
    const double expected = 1 / (1 + portable_exp(-log_odds));
    information += weight * g * g * expected * (1 - expected);
    surprise += weight * g * (match.score_against(other) - expected);
  }

  const double phi = player.deviation / glicko_scale;
  const double sigma =
      std::min(highest_volatility, next_volatility(std::min(player.volatility, highest_volatility),
                                                   phi, 1 / information, surprise / information));
  const double next_phi = 1 / std::sqrt(1 / (phi * phi + sigma * sigma) + information);
  player.rating += glicko_scale * next_phi * next_phi * surprise;
  player.deviation = std::min(glicko_scale * next_phi, glicko_first_deviation);
  player.volatility = sigma;
  return player;
}

}  // namespace greenroom
