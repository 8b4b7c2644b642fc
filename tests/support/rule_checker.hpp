#pragma once

// Holds a match against the rules as docs/rules.md states them. It shares no code with
// core/matching, and is written to be plainly right rather than fast.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "messages/lineup.hpp"
#include "messages/rules.hpp"

namespace greenroom {

struct checked_ticket {
  ticket_request request;
  duration waited{};  ///< When the match was made. A wait that is too long never causes a breach.
};

struct earlier_match {
  std::vector<std::set<std::string>> teams;  ///< Player ids.
  duration ago{};  ///< When the checked match was made. Too long never causes a breach.
};

/// A sentence for each rule that the match breaks. `earlier` are matches of the same mode.
[[nodiscard]] std::vector<std::string> broken_rules(
    const rulebook& book, const std::string& mode,
    const std::map<ticket_serial, checked_ticket>& tickets, const lineup& match,
    const std::vector<earlier_match>& earlier = {});

/// The same for a backfill. `running` is the match just before, with those who were being offered
/// seats; `added` has only the newcomers, and the attributes from then on. `tickets` covers both,
/// and a sitting ticket's wait may be all the time since it was made. `earlier` leaves out this
/// match.
[[nodiscard]] std::vector<std::string> broken_backfill_rules(
    const rulebook& book, const std::string& mode,
    const std::map<ticket_serial, checked_ticket>& tickets, const lineup& running,
    const lineup& added, const std::vector<earlier_match>& earlier = {});

}  // namespace greenroom
