#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/ticket.hpp"

namespace greenroom {

/// One player's place in a match.
struct seat {
  ticket_serial ticket{};
  std::uint16_t player = 0;      ///< Index among the ticket's players.
  std::optional<double> rating;  ///< The one that the match was made with.
  std::string role;
  std::string idol;

  bool operator==(const seat&) const = default;
  MSGPACK_DEFINE(ticket, player, rating, role, idol)
};

struct team_lineup {
  std::string name;
  std::uint16_t bots = 0;
  std::vector<seat> seats;

  bool operator==(const team_lineup&) const = default;
  MSGPACK_DEFINE(name, bots, seats)
};

/// Who plays with whom, and where. Every player of a ticket has one seat.
struct lineup {
  std::string region;
  attribute_map attributes;  ///< The values that the tickets agree on.
  std::vector<team_lineup> teams;

  /// Each ticket once, in the order of the seats.
  [[nodiscard]] std::vector<ticket_serial> tickets() const {
    std::vector<ticket_serial> serials;
    for (const team_lineup& team : teams) {
      for (const seat& taken : team.seats) {
        if (taken.player == 0) serials.push_back(taken.ticket);
      }
    }
    return serials;
  }

  bool operator==(const lineup&) const = default;
  MSGPACK_DEFINE(region, attributes, teams)
};

/// A match that a queue or a hall would like to make.
struct proposal {
  queue_id queue{};
  queue_epoch epoch{};
  lineup players;
  std::optional<hall_id> hall;  ///< Where the tickets are seated; without it they are waiting.

  bool operator==(const proposal&) const = default;
  MSGPACK_DEFINE(queue, epoch, players, hall)
};

}  // namespace greenroom
