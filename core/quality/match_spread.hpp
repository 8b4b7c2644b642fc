#pragma once

#include <optional>

#include "messages/lineup.hpp"

namespace greenroom {

/// How far apart a match's players are. A ticket or team counts if all its players have ratings.
struct match_spread {
  std::optional<double> mean_rating;  ///< Of the teams' means.
  std::optional<double> rating_gap;   ///< The highest ticket's mean less the lowest's.
  std::optional<double> team_gap;     ///< The same of teams.
};

[[nodiscard]] match_spread spread_of(const lineup& players);

}  // namespace greenroom
