#pragma once

// How matches end, and what is learnt from them.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/fields.hpp"
#include "messages/time.hpp"

namespace greenroom {

struct match_result {
  std::vector<std::uint32_t> ranks;  ///< One for each team. Lower is better, and ties are equal.
  std::vector<std::string> leavers;  ///< Player ids.
  bool is_void = false;              ///< Closes the match, and counts for nothing.
  std::string data;                  ///< One msgpack value of the studio's own, or empty.

  /// In the one form that a repeat of it has too.
  [[nodiscard]] match_result tidied() const {
    match_result tidy = is_void ? match_result{.is_void = true, .data = data} : *this;
    std::ranges::sort(tidy.leavers);
    tidy.leavers.erase(std::unique(tidy.leavers.begin(), tidy.leavers.end()), tidy.leavers.end());
    return tidy;
  }

  bool operator==(const match_result&) const = default;
  GREENROOM_FIELDS(ranks, leavers, is_void, since<2>(data))
};

enum class rating_system : std::uint8_t { none, elo, glicko2, openskill };

/// What is kept of one player in one mode. All systems share one scale, that of a window's points.
struct skill {
  double rating = 0;
  double deviation = 0;   ///< Zero where the system has none, or is to take a newcomer's.
  double volatility = 0;  ///< The same.
  std::uint32_t games = 0;

  bool operator==(const skill&) const = default;
  GREENROOM_FIELDS(rating, deviation, volatility, games)
};

struct rated_player {
  std::string player;
  skill is;

  bool operator==(const rated_player&) const = default;
  GREENROOM_FIELDS(player, is)
};

struct rating_change {
  std::string player;
  double before = 0;
  double after = 0;
  std::optional<skill> was;  ///< All that was kept before, for a void to put back.

  bool operator==(const rating_change&) const = default;
  GREENROOM_FIELDS(player, before, after, since<2>(was))
};

/// How a closed match ended.
struct match_ending {
  bool timed_out = false;  ///< Nobody reported a result.
  match_result result;
  std::vector<rating_change> ratings;  ///< Where the mode keeps them.
  calendar_time date{};
  bool is_late = false;  ///< Only history has the result, which moved no rating.

  bool operator==(const match_ending&) const = default;
  GREENROOM_FIELDS(timed_out, result, ratings, since<2>(date), since<2>(is_late))
};

}  // namespace greenroom
