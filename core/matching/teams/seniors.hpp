#pragma once

// The older tickets that lead a search in a younger one's place.

#include <absl/container/inlined_vector.h>

#include "core/matching/search/search.hpp"

namespace greenroom {

using senior_list = absl::InlinedVector<const entrant*, 2>;

/// When a match whose oldest ticket is this one is next allowed more, or `never`.
[[nodiscard]] cluster_time next_turn_of(const match_search& search, const entrant& ticket);

/// Of those `seen` whom the ticket's match leaves out for younger or smaller ones: the oldest, and
/// the oldest of the largest parties.
[[nodiscard]] senior_list passed_over_by(const team_split& found, const entrant& ticket,
                                         candidates seen);

/// The same of those whose wait has passed the ticket's next turn, and then the next oldest.
[[nodiscard]] senior_list past_the_turn_of(const match_search& search, const entrant& ticket,
                                           candidates seen);

}  // namespace greenroom
