#pragma once

#include <optional>
#include <span>

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// What is left of a ticket in a running match, as the hard rules see it: the players who have
/// these `seats` of that team, each with that seat's one role and rating. Those who have left take
/// their blocks and attributes with them, and their own values in lists that `counts` and
/// `distinct` read.
///
/// Empty if the rules have changed so that they cannot describe it.
[[nodiscard]] std::optional<entrant> sitting_ticket(const mode_rules& mode, const seating& roles,
                                                    std::size_t team, const ticket_waiting& ticket,
                                                    std::span<const seat> seats);

/// A ticket without players that stands for what a match has agreed on by `same` and `overlap`.
/// That outlasts the tickets that agreed, since its server was set up for it.
[[nodiscard]] entrant agreement_of(const mode_rules& mode, const attribute_map& agreed);

}  // namespace greenroom
