#pragma once

#include <cstdint>

#include <string_view>

#include "messages/fields.hpp"

namespace greenroom {

/// There are so many codes of this length that guessing needs no limit across players: at all the
/// requests that a cluster can take, hits are rarer than they are for six characters at 10 a
/// second.
inline constexpr std::uint16_t long_code_length = 9;

/// The team of those who watch, as members and join tokens name it.
inline constexpr std::string_view spectator_team = "spectators";

/// The keys that only a mode of `kind = "hall"` has. The mode's one team says when a public hall
/// starts short. A mode with several teams has only private halls.
struct hall_rules {
  std::uint16_t size = 5;       ///< The seats of all its teams.
  duration idol_patience = 2s;  ///< How long a player holds out for the first idol.
  duration min_stay{};          ///< In a public hall.

  // Private halls.
  duration away_timeout = 10min;  ///< How long the seat of a member who is away is kept.
  duration idle_timeout = 30min;  ///< From the last arrival, change or round to the hall's end.
  std::uint16_t code_length = long_code_length;
  std::uint16_t spectators = 0;
  bool require_ready = false;

  bool operator==(const hall_rules&) const = default;
  GREENROOM_FIELDS(size, idol_patience, min_stay, away_timeout, idle_timeout, code_length,
                   since<2>(spectators), since<2>(require_ready))
};

/// How many wrong share codes the cluster answers within any one stretch of time.
struct guess_limits {
  std::uint32_t per_player = 5;
  std::uint32_t per_cluster = 100;  ///< Different ones, of those below `long_code_length`.
  duration within = 10s;

  bool operator==(const guess_limits&) const = default;
  GREENROOM_FIELDS(per_player, per_cluster, within)
};

}  // namespace greenroom
