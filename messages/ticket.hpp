#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "messages/fields.hpp"
#include "messages/ids.hpp"
#include "messages/shared_bytes.hpp"

namespace greenroom {

using scalar = std::variant<bool, double, std::string>;

/// Numbers by name, such as a liking for each map.
struct number_map {
  static constexpr format_number since_format = 2;
  std::map<std::string, double> entries;

  bool operator==(const number_map&) const = default;
  GREENROOM_FIELDS(entries)
};

using attribute = std::variant<bool, double, std::string, std::vector<scalar>, number_map>;
using attribute_map = std::map<std::string, attribute>;

struct player_request {
  std::string id;
  std::optional<double> rating;
  std::map<std::string, double> ratings;  ///< By "MODE" or "MODE:ROLE".
  std::vector<std::string> roles;         ///< In order of preference.
  std::map<std::string, double> latency;  ///< Milliseconds, by region.
  std::vector<std::string> blocks;        ///< Player ids.
  std::vector<std::string> idols;         ///< In order of preference.
  std::string data;                       ///< One msgpack value for the match, or empty.
  attribute_map attributes;               ///< They win over the ticket's.

  /// The rating that the player gives for the mode as a whole, or else their general one.
  [[nodiscard]] std::optional<double> rating_in(const std::string& mode) const {
    const auto own = ratings.find(mode);
    return own == ratings.end() ? rating : own->second;
  }

  bool operator==(const player_request&) const = default;
  // For the id and the data, see `ticket_body`.
  GREENROOM_FIELDS(rating, if_unusual(ratings), if_unusual(roles), if_unusual(latency),
                   if_unusual(blocks), if_unusual(idols), since<2>(attributes))
};

/// What a client asks for. A string that was left out is empty.
struct ticket_request {
  std::string id;
  std::string mode;
  std::string region;
  std::vector<player_request> players;
  attribute_map attributes;
  std::vector<std::string> also;  ///< Further modes to wait in.
  bool fill = true;               ///< Whether strangers may join this party's team.
  duration lease{};               ///< Zero for none.
  bool is_private = false;        ///< Opens a private hall.
  std::string code;               ///< Joins a private hall.
  std::string party;              ///< The party whose members are its players.
  bool backfill = true;           ///< Whether it takes a seat in a match that has begun.

  /// Whether a client who sends this asks for `made` again. A party's members may have changed.
  [[nodiscard]] bool repeats(ticket_request made) const {
    if (!party.empty()) made.players = players;
    return *this == made;
  }

  bool operator==(const ticket_request&) const = default;
  GREENROOM_FIELDS(mode, region, players, if_unusual(attributes), if_unusual(also),
                   if_unusual(fill, true), if_unusual(lease), if_unusual(is_private),
                   if_unusual(code), since<2>(party), since<2>(backfill, true))
};

/// The most that a request may take, packed.
inline constexpr std::size_t most_ticket_bytes = std::size_t{128} << 10;

/// A request, packed into one immutable allocation that the ledger, queues and gateway share.
///
/// What the ledger and a match show comes first, to be read without unpacking: the number of
/// players, the ticket's id, each player's id, and each player's data. Numbers and lengths there
/// take two bytes, the low one first. The rest of the request follows as msgpack. A reader throws
/// `decode_error` if the bytes are not all that.
class ticket_body {
public:
  /// Views into the body, valid while any copy of it lives.
  struct ids {
    std::string_view ticket;
    absl::InlinedVector<std::string_view, 5> players;
  };

  ticket_body() = default;
  explicit ticket_body(const ticket_request& request);

  [[nodiscard]] std::string_view id() const;
  [[nodiscard]] ids names() const;
  [[nodiscard]] bool has_player(std::string_view player) const;
  [[nodiscard]] std::string_view player_id(std::size_t player) const;
  [[nodiscard]] std::string_view player_data(std::size_t player) const;
  [[nodiscard]] ticket_request unpack() const;
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  /// Whether the requests are equal, even if two releases packed them differently.
  bool operator==(const ticket_body& other) const;

private:
  friend wire_form<ticket_body>;
  shared_bytes bytes_;
};

template <>
struct wire_form<ticket_body> {
  using wire = shared_bytes;
  static const wire& to_wire(const ticket_body& body) { return body.bytes_; }
  static ticket_body from_wire(wire bytes) {
    ticket_body body;
    body.bytes_ = std::move(bytes);
    return body;
  }
};

/// No player's token can make a ticket or a party with such an id, or bar it.
[[nodiscard]] constexpr bool is_for_backends(std::string_view ticket_id) {
  return ticket_id.starts_with('_');
}

/// The queues that a ticket waits in.
using queue_list = absl::InlinedVector<queue_id, 4>;

enum class ticket_state : std::uint8_t {
  waiting,
  seated,
  accepting,
  reserved,
  matched,
  cancelled,
  expired,
  barred,  ///< An id that was cancelled before it was created. Clients never see it.
};

/// Why a ticket was cancelled or expired: a code for programs, and a sentence for people.
struct end_reason {
  std::string code;
  std::string message;

  bool operator==(const end_reason&) const = default;
  GREENROOM_FIELDS(code, message)
};

[[nodiscard]] constexpr bool has_ended(ticket_state state) {
  switch (state) {  // With no default, so that a new state does not compile until it is listed.
    case ticket_state::waiting:
    case ticket_state::seated:
    case ticket_state::accepting:
    case ticket_state::reserved:
      return false;
    case ticket_state::matched:
    case ticket_state::cancelled:
    case ticket_state::expired:
    case ticket_state::barred:
      break;
  }
  return true;
}

[[nodiscard]] constexpr bool is_unclaimed(ticket_state state) {
  return state == ticket_state::waiting || state == ticket_state::seated;
}

[[nodiscard]] std::string_view to_string(ticket_state state);

}  // namespace greenroom
