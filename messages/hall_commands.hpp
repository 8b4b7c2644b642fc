// The commands on halls. Each has a function `run` in `core/ledger/commands/`.
#pragma once

#include "messages/lineup.hpp"
#include "messages/refusal.hpp"

namespace greenroom {

/// One ticket's part of a public hall.
struct hall_place {
  ticket_serial ticket{};
  hall_id from{};                  ///< Where it sits now. Zero if it is waiting.
  std::vector<std::string> idols;  ///< One for each player; empty for a player who lists none.
  std::uint32_t revision = 0;      ///< Of the `idol_choice` that they were dealt from, if any.

  bool operator==(const hall_place&) const = default;
  GREENROOM_FIELDS(ticket, from, idols, since<2>(revision))
};

/// Opens a public hall, adds to it, merges others into it, or deals its idols anew.
/// Seats all of the tickets or none. Refused unless it names every member, finds each ticket
/// where it says, keeps to the hall's size and has no idol twice.
struct seat_tickets {
  queue_id queue{};
  queue_epoch epoch{};
  hall_id hall{};
  std::vector<hall_place> places;  ///< All that the hall is to hold, its present members included.

  bool operator==(const seat_tickets&) const = default;
  GREENROOM_FIELDS(queue, epoch, hall, places)
};

/// A private hall's master starts a match with those who are present, if the hall agrees.
/// A repeat of the last round gives its match.
struct start_round {
  hall_id hall{};
  std::string player;
  std::uint32_t round = 0;

  bool operator==(const start_round&) const = default;
  GREENROOM_FIELDS(hall, player, round)
};

/// Cancels the target's ticket, or frees the seat kept for them. Safe to repeat.
struct remove_member {
  hall_id hall{};
  std::string player;  ///< Who asks: the target, or the master.
  std::string target;
  std::uint32_t version = 0;  ///< Of the hall, as the player saw it.
  bool bar = false;           ///< The target cannot come back.

  bool operator==(const remove_member&) const = default;
  GREENROOM_FIELDS(hall, player, target, version, since<2>(bar))
};

/// A member changes what it names of their own seat, if their hall agrees. Safe to repeat.
struct change_hall_member {
  static constexpr format_number since_format = 2;

  hall_id hall{};
  std::string player;
  std::optional<std::vector<std::string>> idols;  ///< In order of preference.
  std::optional<std::string> team;
  std::optional<bool> ready;
  std::optional<shared_bytes> data;

  bool operator==(const change_hall_member&) const = default;
  GREENROOM_FIELDS(hall, player, idols, team, ready, data)
};

/// A private hall's master changes what it names. Safe to repeat, even after handing over.
struct change_hall {
  static constexpr format_number since_format = 2;

  hall_id hall{};
  std::string player;                    ///< Who asks.
  std::optional<shared_bytes> settings;  ///< New ones clear the ready marks.
  std::optional<std::string> master;
  std::optional<bool> locked;

  bool operator==(const change_hall&) const = default;
  GREENROOM_FIELDS(hall, player, settings, master, locked)
};

/// A hall's refusal, as the client is to be told it.
struct hall_objection {
  refusal why{};
  std::string message;
  std::map<std::string, std::string> details;

  bool operator==(const hall_objection&) const = default;
  GREENROOM_FIELDS(why, message, details)
};

/// Where a hall puts one player.
struct ruled_seat {
  std::string idol;
  std::string team;                 ///< Empty for the mode's first.
  std::vector<std::string> blocks;  ///< Of one who joins, with those of the mode's `blocks_from`.

  bool operator==(const ruled_seat&) const = default;
  GREENROOM_FIELDS(idol, team, blocks)
};

/// What a hall makes of a request.
struct hall_ruling {
  std::optional<hall_objection> objection;  ///< With one, the rest is empty.
  std::vector<ruled_seat> seats;            ///< For each player who joins, or the one who changes.
  attribute_map attributes;  ///< What those who join add to the hall's `same` attributes.
  std::vector<std::string>
      idols;     ///< What one who changes idols in a public hall lists from now on.
  lineup round;  ///< For a start.

  bool operator==(const hall_ruling&) const = default;
  GREENROOM_FIELDS(objection, seats, attributes, idols, round)
};

/// A hall's answer to the first of its requests, which the ledger checks and carries out.
/// If the hall has changed since `version` it is refused, and the hall has been asked again.
struct rule_on_request {
  static constexpr format_number since_format = 2;

  queue_id queue{};
  queue_epoch epoch{};
  hall_request_id request{};
  std::uint32_t version = 0;
  hall_ruling ruling;

  bool operator==(const rule_on_request&) const = default;
  GREENROOM_FIELDS(queue, epoch, request, version, ruling)
};

}  // namespace greenroom
