#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/ticket.hpp"
#include "node/api/field.hpp"

namespace greenroom {

struct told_player {
  std::string id;
  std::string ticket_id;
  std::optional<double> rating;
  std::string role;
  std::string idol;
};

struct told_team {
  std::string name;
  std::uint16_t bots = 0;
  std::vector<told_player> players;
};

struct told_match {
  std::string id;
  std::string mode;
  std::string region;
  std::string attributes;  ///< One msgpack object.
  std::vector<told_team> teams;
};

/// A ticket as a node told it to a client.
struct told_ticket {
  std::string id;
  ticket_state state{};
  std::uint32_t version = 0;
  duration waited{};
  std::string reason;  ///< The code, when cancelled or expired.
  std::optional<told_match> match;
};

/// Ignores fields that it does not know. Throws `request_error` if the value is not a ticket.
[[nodiscard]] told_ticket read_told_ticket(const field& whole);

}  // namespace greenroom
