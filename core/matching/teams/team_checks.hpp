#pragma once

// What a team can hold: its size, its bots and its `counts`.

#include "core/matching/search/search.hpp"
#include "core/matching/teams/shapes.hpp"

namespace greenroom {

/// Whether the team is a party that takes no strangers, and no bots either.
[[nodiscard]] bool is_closed(candidates team);

/// The bots that the team gets in a match with bots.
[[nodiscard]] int bots_for(const team_rules& rules, candidates team);

/// The counts, and the sizes of the teams.
[[nodiscard]] bool is_playable(const match_search& search, const match_shape& shape,
                               const team_split& split);

}  // namespace greenroom
