#pragma once

// One checker for each promise. Each returns a sentence for every breach that it finds.

#include <string>
#include <vector>

#include "tests/promises/history.hpp"

namespace greenroom {

using breaches = std::vector<std::string>;

/// An acknowledged ticket is never unknown, and ends exactly once, with a reason.
[[nodiscard]] breaches check_no_lost_ticket(const history& seen);

/// A player has one live ticket, a ticket has at most one match, and a match has all its tickets.
[[nodiscard]] breaches check_no_double_booking(const history& seen);

/// Every match keeps the hard rules that were in force when it was made.
[[nodiscard]] breaches check_no_broken_rule(const history& seen);

/// No reply is older than one given before it was asked for, and every refusal was true.
[[nodiscard]] breaches check_truthful_replies(const history& seen);

/// A ticket's wait only grows, and it times out only after its whole timeout.
[[nodiscard]] breaches check_no_lost_place(const history& seen);

/// Every final count is zero.
[[nodiscard]] breaches check_nothing_left_behind(const history& seen);

/// Tickets that had to match did, and a running node never left a request hanging.
[[nodiscard]] breaches check_matching_goes_on(const history& seen);

/// All seven, each breach led by the name of its promise.
[[nodiscard]] breaches check_promises(const history& seen);

}  // namespace greenroom
