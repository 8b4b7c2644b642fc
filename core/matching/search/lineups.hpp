#pragma once

#include <string>

#include "core/matching/search/search.hpp"
#include "messages/lineup.hpp"

namespace greenroom {

/// Seats tickets that fit `role_seats` in their best roles. Each party sits together, and the order
/// of the seats is otherwise drawn by lot.
[[nodiscard]] std::vector<seat> seats_for_team(const mode_rules& mode, const seating& seats,
                                               const std::string& region, candidates team,
                                               std::span<const int> role_seats);

/// Gives a match its roles, bots, region and agreed attributes, and draws lots for which of several
/// like teams each group gets. `here` is the queue's region.
[[nodiscard]] lineup line_up(const match_search& search, team_split split, const std::string& here);

}  // namespace greenroom
