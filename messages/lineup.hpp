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
  std::optional<double> latency;  ///< To the match's region, if the player gave one.
  bool came_late = false;         ///< By backfill, and not back to a match that they began.

  bool operator==(const seat&) const = default;
  GREENROOM_FIELDS(ticket, player, rating, role, idol, latency, since<2>(came_late))
};

/// A seat that its player has left.
struct departure {
  seat was;
  std::uint16_t team = 0;  ///< One past the last, for a spectator.

  GREENROOM_FIELDS(was, team)
};

struct team_lineup {
  std::string name;
  std::uint16_t bots = 0;
  std::vector<seat> seats;

  bool operator==(const team_lineup&) const = default;
  GREENROOM_FIELDS(name, bots, seats)
};

/// Who plays with whom, and where. Every player of a ticket has one seat, until they leave.
struct lineup {
  std::string region;
  attribute_map attributes;  ///< The values that the tickets agree on.
  std::vector<team_lineup> teams;

  std::vector<seat> spectators;
  shared_bytes settings;  ///< A private hall's: one msgpack value, or empty.

  /// Each ticket once, in the order of the seats, and then the spectators'.
  [[nodiscard]] std::vector<ticket_serial> tickets() const;

  /// Calls `visit(seat, team)` for everybody. The spectators' team is one past the last.
  template <class Visitor>
  void for_each_place(Visitor visit) const {
    for (std::size_t team = 0; team < teams.size(); ++team) {
      for (const seat& taken : teams[team].seats) visit(taken, team);
    }
    for (const seat& taken : spectators) visit(taken, teams.size());
  }

  /// Team after team, without the spectators.
  [[nodiscard]] std::vector<const seat*> seats() const {
    std::vector<const seat*> all;
    for (const team_lineup& team : teams) {
      for (const seat& taken : team.seats) all.push_back(&taken);
    }
    return all;
  }

  bool operator==(const lineup&) const = default;
  GREENROOM_FIELDS(region, attributes, teams, since<2>(spectators), since<2>(settings))
};

/// The match whose free seats a proposal fills, as its queue last heard of it.
struct backfill_target {
  match_id match{};
  std::uint32_t roster_version = 0;

  bool operator==(const backfill_target&) const = default;
  GREENROOM_FIELDS(match, roster_version)
};

/// A match that a queue or a hall would like to make.
struct proposal {
  queue_id queue{};
  queue_epoch epoch{};
  lineup players;
  std::optional<hall_id> hall;  ///< Where the tickets are seated; without it they are waiting.
  /// With this, `players` has the match's teams in order, each with only its newcomers, and the
  /// attributes that all will then agree on. Newcomers take empty seats first, and then bots'.
  std::optional<backfill_target> backfill;

  bool operator==(const proposal&) const = default;
  GREENROOM_FIELDS(queue, epoch, players, hall, backfill)
};

}  // namespace greenroom
