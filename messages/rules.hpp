#pragma once

#include <map>
#include <string>
#include <vector>

#include "messages/codec.hpp"

namespace greenroom {

enum class mode_kind : std::uint8_t { match, hall };

/// One `[modes.NAME]` table of the configuration.
struct mode_rules {
  mode_kind kind = mode_kind::match;
  std::vector<std::string> regions{"default"};
  duration timeout = 5min;
  duration avoid_rematch{};

  bool operator==(const mode_rules&) const = default;
  MSGPACK_DEFINE(kind, regions, timeout, avoid_rematch)
};

/// The rules of a whole cluster. They live in the journal.
struct rulebook {
  duration retention = 5min;
  std::uint64_t max_tickets = 10'000'000;  ///< Live and retained together.
  std::map<std::string, mode_rules> modes;

  bool operator==(const rulebook&) const = default;
  MSGPACK_DEFINE(retention, max_tickets, modes)
};

}  // namespace greenroom
