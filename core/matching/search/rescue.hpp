#pragma once

// Expiring is the worst that can happen to a ticket, and one that differs from the crowd would:
// each newcomer is matched with another before the rules have widened enough to allow it with this
// one. So before a match is made, an overdue ticket that it passes over may claim some of its
// players.

#include <optional>

#include "core/matching/search/search.hpp"

namespace greenroom {

/// The wait from which a ticket is overdue.
[[nodiscard]] duration overdue_after(const mode_rules& mode, const hard_rules& rules);

/// A match that the rules will allow, if its tickets wait for it.
struct planned_match {
  ticket_serial saves{};
  team_split split;
  cluster_time at{};  ///< Before any of them expires. It may be now.
};

/// The soonest match that saves an overdue ticket with some of `found`'s, and that keeps those of
/// `found` who are overdue themselves. Tickets that `has_plan` already are left alone.
[[nodiscard]] std::optional<planned_match> find_rescue(
    match_search& search, const team_split& found,
    const std::function<bool(const entrant&)>& has_plan);

}  // namespace greenroom
