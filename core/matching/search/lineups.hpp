#pragma once

#include <string>

#include "core/matching/search/search.hpp"
#include "messages/lineup.hpp"

namespace greenroom {

/// Seats tickets that fit `role_seats`, oldest first and each party together, in their best roles.
[[nodiscard]] std::vector<seat> seats_for_team(const mode_rules& mode, const seating& seats,
                                               const std::string& region, candidates team,
                                               std::span<const int> role_seats);

/// Gives a match its roles, bots, region and agreed attributes. `here` is the queue's region.
[[nodiscard]] lineup line_up(const match_search& search, const team_split& split,
                             const std::string& here);

}  // namespace greenroom
