#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/ticket.hpp"

namespace greenroom {

/// One player's seat.
struct hall_member {
  std::string id;
  std::string idol;
  ticket_serial ticket{};           ///< Zero while they play a private hall's round.
  std::uint32_t joined = 0;         ///< The hall's first version that had them.
  cluster_time kept_until = never;  ///< While they play.
  std::vector<std::string> blocks;  ///< In a private hall, where a seat outlasts its ticket.

  [[nodiscard]] bool is_playing() const { return ticket == ticket_serial{}; }

  GREENROOM_FIELDS(id, idol, ticket, joined, kept_until, blocks)
};

/// What only a private hall has.
struct private_room {
  std::string code;
  attribute_map attributes;  ///< The mode's `same` attributes, as members have given them.
  cluster_time active{};     ///< When somebody last came, or a round started.
  std::uint32_t round = 1;   ///< The next to start.
  match_id last_round{};
  std::string last_starter;

  GREENROOM_FIELDS(code, attributes, active, round, last_round, last_starter)
};

/// A hall ends with its last member. Its record stays for the retention time, so that followers
/// learn of the end and requests can be repeated.
struct hall_record {
  queue_id queue{};
  std::uint32_t version = 0;
  /// When a kept seat lapses, the hall has been idle too long, or its record is forgotten. An open
  /// public hall has none of its own: each member's ticket has one.
  cluster_time due = never;
  /// In a public hall by ticket, oldest first; in a private one by arrival. A party is in order.
  std::vector<hall_member> members;
  std::optional<private_room> room;

  [[nodiscard]] bool has_ended() const { return members.empty(); }

  /// Of a private hall that has not ended. The opener, and then the longest-standing member.
  [[nodiscard]] const std::string& master() const { return members.front().id; }

  /// Each live ticket once.
  [[nodiscard]] std::vector<ticket_serial> tickets() const;

  [[nodiscard]] const hall_member* find(const std::string& player) const;

  GREENROOM_FIELDS(queue, version, due, members, room)
};

enum class guess_id : std::uint64_t {};

/// A wrong code, for as long as it counts against the limits on guessing.
struct guess_record {
  std::string player;
  cluster_time due = never;
  std::string short_code;  ///< Empty unless it counts against the cluster's limit.

  GREENROOM_FIELDS(player, due, since<2>(short_code))
};

}  // namespace greenroom
