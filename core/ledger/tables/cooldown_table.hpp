#pragma once

// What is kept of a player apart from their tickets.

#include <cstdint>
#include <string>

#include "messages/result.hpp"

namespace greenroom {

enum class cooldown_id : std::uint64_t {};

struct cooldown_record {
  std::string player;
  duration length{};  ///< Of the last one. The next is twice that.
  cluster_time until{};
  cluster_time due = never;  ///< When it is forgiven.

  GREENROOM_FIELDS(player, length, until, due)
};

enum class rating_id : std::uint64_t {};

/// The one kind of record that never expires.
struct rating_record {
  std::string mode;
  std::string player;
  skill is;

  GREENROOM_FIELDS(mode, player, is)
};

}  // namespace greenroom
