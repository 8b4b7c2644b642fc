#pragma once

#include <optional>

#include "core/matching/search/search.hpp"

namespace greenroom {

/// Deals a playable match's tickets anew, into teams of the same sizes that keep every rule.
///
/// It keeps as many first choices of role as it can. Then it finds the lowest cost, which is the
/// gap between team means and the cost of unlike parties. Among splits within 10 points of that, it
/// takes the one whose teams' strongest players are strongest, which spreads the best over the
/// teams. That is exact for two teams of up to twelve tickets in all, and for three of up to nine;
/// beyond, it is a greedy deal and swaps.
///
/// Empty only if it finds no split that the rules between teams allow.
[[nodiscard]] std::optional<team_split> balance(match_search& search, const team_split& playable);

}  // namespace greenroom
