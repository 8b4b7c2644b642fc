#pragma once

// How newcomers leave a running match's teams, in size and in rating. Leavers can break any rule
// that compares teams, so a backfill answers only for what it changes.

#include <optional>
#include <vector>

#include "core/matching/backfill/open_match.hpp"

namespace greenroom {

/// Whether the newcomers, all together, are even enough. A team that grows must end at a
/// `multiple_of`, and within `max_size_gap` of the smallest of its kind. The rules between teams
/// must allow them too.
[[nodiscard]] bool is_even_enough(match_search& search, const open_match& match);

/// The teams with a seat for the ticket, best first: the emptiest, then the one with most bots
/// (or fewest, if humans play together), then the one whose mean it brings towards the match's, and
/// then by lot.
[[nodiscard]] std::vector<std::size_t> teams_to_join(match_search& search, const open_match& match,
                                                     candidate ticket);

/// The rating of newcomers who would bring the emptiest team level with the others. Empty if nobody
/// is there. The match must have a free seat.
[[nodiscard]] std::optional<double> levelling_rating(const mode_rules& mode,
                                                     const open_match& match);

}  // namespace greenroom
