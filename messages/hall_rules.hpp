#pragma once

#include <cstdint>

#include "messages/fields.hpp"

namespace greenroom {

/// There are so many codes of this length that guessing needs no limit across players: at all the
/// requests that a cluster can take, hits are rarer than they are for six characters at 10 a
/// second.
inline constexpr std::uint16_t long_code_length = 9;

/// The keys that only a mode of `kind = "hall"` has. The mode's one team says when it starts short.
struct hall_rules {
  std::uint16_t size = 5;
  duration idol_patience = 2s;  ///< How long a player holds out for the first idol.
  duration min_stay{};          ///< In a public hall.

  // Private halls.
  duration away_timeout = 10min;  ///< How long a seat is kept from the start of a round.
  duration idle_timeout = 30min;  ///< From the last arrival or start to the hall's end.
  std::uint16_t code_length = long_code_length;

  bool operator==(const hall_rules&) const = default;
  GREENROOM_FIELDS(size, idol_patience, min_stay, away_timeout, idle_timeout, code_length)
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
