#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "core/quality/match_spread.hpp"
#include "tools/simulate/simulation.hpp"

namespace greenroom {

simulated_game game_of_ratings(duration length) {
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): a simulation repeats itself.
  return {length, [lots = std::mt19937_64{}](const match_view& match) mutable {
            constexpr double log_odds_per_point = std::numbers::ln10 / 400;
            const double usual = spread_of(*match.players).mean_rating.value_or(0);
            std::vector<double> performances;
            performances.reserve(match.players->teams.size());
            for (const team_lineup& team : match.players->teams) {
              const double rating = spread_of({.teams = {team}}).mean_rating.value_or(usual);
              // The difference of two such draws is logistic, as Elo supposes.
              performances.push_back(rating * log_odds_per_point +
                                     std::extreme_value_distribution{}(lots));
            }
            match_result result;
            result.ranks.reserve(performances.size());
            for (const double own : performances) {
              result.ranks.push_back(static_cast<std::uint32_t>(
                  1 + std::ranges::count_if(performances, [&](double it) { return it > own; })));
            }
            return result;
          }};
}

}  // namespace greenroom
