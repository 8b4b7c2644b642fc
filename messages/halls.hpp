// A hall's members, as the ledger stores them and as its actor is told them.
#pragma once

#include "messages/groups.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

/// One player's seat.
struct hall_member : group_member {
  std::string idol;
  ticket_serial ticket{};           ///< Zero while a private hall keeps the seat without one.
  std::vector<std::string> blocks;  ///< In a private hall, where a seat outlasts its ticket.
  std::string team;                 ///< Empty for the mode's first. See `team_name`.

  [[nodiscard]] bool has_ticket() const { return ticket != ticket_serial{}; }
  GREENROOM_FIELDS(id, idol, ticket, joined, kept_until, blocks, since<2>(arrived),
                   since<2>(away_since, never), since<2>(match), since<2>(ready), since<2>(data),
                   since<2>(team), since<2>(is_returning))
};

/// What only a private hall has. Its leader is called its master.
struct private_room : group_access {
  attribute_map attributes;  ///< The mode's `same` attributes, as members have given them.
  cluster_time active{};     ///< When somebody last came or changed something, or a round was on.
  std::uint32_t round = 1;   ///< The next to start.
  match_id last_round{};
  std::string last_starter;
  shared_bytes settings;  ///< One msgpack value for its matches, or empty.
  bool locked = false;

  GREENROOM_FIELDS(code, attributes, active, round, last_round, last_starter, since<2>(leader),
                   since<2>(handed_over_by), since<2>(barred), since<2>(settings), since<2>(locked))
};

/// All of a private hall. It has no members before it opens and after it ends.
struct private_hall_state {
  std::vector<hall_member> members;  ///< Longest-standing first.
  private_room room;
};

/// The idols that the players of a ticket in a public hall list now, in place of its request's.
struct idol_choice {
  std::uint32_t revision = 0;                   ///< From 1.
  std::vector<std::vector<std::string>> lists;  ///< One for each player.

  GREENROOM_FIELDS(revision, lists)
};

}  // namespace greenroom
