#pragma once

#include <map>
#include <optional>
#include <string>

#include "messages/fields.hpp"

namespace greenroom {

/// What keeps a ticket waiting in one queue.
struct explanation {
  std::string mode;
  std::string region;
  std::uint32_t candidates = 0;                      ///< Other tickets that were looked at.
  std::map<std::string, std::uint32_t> turned_away;  ///< How many of them, by rule.
  std::optional<double> window;                      ///< In rating points, now.
  std::optional<duration> widens_in;
  std::optional<duration> expected_wait;  ///< From now.
  std::string summary;                    ///< The same in a sentence.
  bool short_of_servers = false;          ///< Its allocations are failing.

  bool operator==(const explanation&) const = default;
  GREENROOM_FIELDS(mode, region, candidates, turned_away, window, widens_in, expected_wait, summary,
                   short_of_servers)
};

inline constexpr std::string_view paused_summary =
    "An operator has paused the queue. The ticket keeps its place, and does not time out "
    "meanwhile.";

}  // namespace greenroom
