#pragma once

// What a team can hold: its size, its bots and its `counts`.

#include "core/matching/search/search.hpp"
#include "core/matching/teams/shapes.hpp"

namespace greenroom {

/// Whether the team is a party that takes no strangers, and no bots either.
[[nodiscard]] bool is_closed(candidates team);

/// The bots that the team gets in a match with bots.
[[nodiscard]] int bots_for(const team_rules& rules, candidates team);

/// Whether these tickets keep the `counts` for a team, or those for a match, if `spare` more
/// players of any kind can join them.
[[nodiscard]] bool keeps_counts(const mode_rules& mode, bool per_team, candidates tickets,
                                int spare);

/// The counts, and the sizes of the teams.
[[nodiscard]] bool is_playable(const mode_rules& mode, const seating& seats,
                               const match_shape& shape, const team_split& split);

}  // namespace greenroom
