#pragma once

#include <optional>

#include "core/matching/search/search.hpp"

namespace greenroom {

/// Where `team_same` holds, the nearest tickets are mostly of no use: a team comes from those with
/// one value. This gives the lead's possible team-mates, and tickets of some other values that have
/// the players for a team. Empty if the rule does not hold for the search's match.
[[nodiscard]] std::optional<candidate_list> find_whole_teams(match_search& search, candidate lead);

}  // namespace greenroom
