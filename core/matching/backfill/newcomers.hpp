#pragma once

#include "core/matching/backfill/open_match.hpp"

namespace greenroom {

/// Adds newcomers from the search's pool to the match, as many as go with the best of them, or
/// returns false and adds none. The best have waited longest and level the teams most.
///
/// It compares the tickets nearest to the match in rating, and `caller`, if there is one: a ticket
/// of the pool that the match could take.
[[nodiscard]] bool add_newcomers(match_search& search, open_match& match,
                                 std::optional<candidate> caller);

}  // namespace greenroom
