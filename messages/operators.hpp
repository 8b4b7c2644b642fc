// What operators and backends do to queues and players. Each command has a function `run` in
// `core/ledger/commands/operators.cpp`, is safe to repeat, and is an event in the feed. Its `by`
// says who did it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/fields.hpp"
#include "messages/ids.hpp"

namespace greenroom {

enum class queue_state : std::uint8_t {
  open,
  paused,  ///< It takes tickets and makes no matches, and its tickets do not time out.
  closed,  ///< It has no tickets, and takes none.
};

inline constexpr std::array<std::string_view, 3> queue_state_names{"open", "paused", "closed"};

[[nodiscard]] constexpr std::string_view to_string(queue_state state) {
  return queue_state_names.at(number_of(state));
}

/// Matches that are forming there fall through, and nobody is penalised.
struct set_queue_state {
  static constexpr format_number since_format = 2;

  std::string mode;
  std::string region;  ///< Empty for all, with those that later rules add.
  queue_state state{};
  std::string message;  ///< For players.
  std::string by;

  bool operator==(const set_queue_state&) const = default;
  GREENROOM_FIELDS(mode, region, state, message, by)
};

struct ban_terms {
  duration length{};               ///< Zero for good.
  std::vector<std::string> modes;  ///< None for all.
  std::string reason;              ///< For the studio alone.

  bool operator==(const ban_terms&) const = default;
  GREENROOM_FIELDS(length, modes, reason)
};

/// Replaces the player's ban, or lifts it. A ban ends their ticket and frees their seat in its
/// modes, and one from all modes takes them out of their party.
struct set_ban {
  static constexpr format_number since_format = 2;

  std::string player;
  std::optional<ban_terms> terms;
  std::string by;

  bool operator==(const set_ban&) const = default;
  GREENROOM_FIELDS(player, terms, by)
};

struct set_cooldown {
  static constexpr format_number since_format = 2;

  std::string player;
  duration length{};  ///< Zero lifts it, and forgets the earlier ones.
  std::string by;

  bool operator==(const set_cooldown&) const = default;
  GREENROOM_FIELDS(player, length, by)
};

/// Ends the player's ticket, takes them out of their party and hall, and removes all that is kept
/// of them. In others' matches their seat stays, under an `erased_name`.
struct erase_player {
  static constexpr format_number since_format = 2;

  std::string player;
  std::string by;

  bool operator==(const erase_player&) const = default;
  GREENROOM_FIELDS(player, by)
};

}  // namespace greenroom
