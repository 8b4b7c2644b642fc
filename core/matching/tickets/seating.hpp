#pragma once

// The seats that a mode's teams have, and which players can take them.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "messages/rules.hpp"

namespace greenroom {

/// Bit N stands for kind N of `seat_kinds_of`.
using role_set = std::uint32_t;
inline constexpr role_set any_role = ~role_set{0};

/// The players of a full match.
[[nodiscard]] int seats_of(const mode_rules& mode);

/// Seats that take the same players: those of one role, in teams with the same `allow`. The seats
/// of a team without roles count as the role "". A search tells them apart as it does roles.
struct seat_kind {
  std::string role;
  std::size_t allow_of = 0;  ///< The first team with that `allow`.

  auto operator<=>(const seat_kind&) const = default;
};

/// Of all the teams, sorted.
[[nodiscard]] std::vector<seat_kind> seat_kinds_of(const mode_rules& mode);

/// A mode's teams in numbers.
struct seating {
  struct team {
    absl::InlinedVector<int, 4> seats;  ///< By role.
    std::size_t first_of_size = 0;      ///< The first team with the same sizes and roles.
    std::size_t first_alike = 0;        ///< The first that no rule tells from this one.
  };

  /// A full match needs a player who takes one of these roles for each of their seats.
  struct demand {
    role_set roles = 0;
    int seats = 0;
  };

  explicit seating(const mode_rules& mode);

  std::vector<std::string> roles;     ///< Of each kind of seat, so a name may repeat.
  std::vector<std::size_t> allow_of;  ///< The same. Empty if no team has an `allow`.
  std::vector<team> teams;
  /// All roles, then each one, then all but each one. With up to three roles, solo players who meet
  /// these can be seated (Hall's theorem).
  std::vector<demand> demands;
  int largest_team = 0;
  int smallest_team = max_match_players;  ///< The fewest humans in a team that has any.
  int total = 0;                          ///< The players of a full match.
  int fewest = 0;                         ///< The players of the smallest, without its bots.
  bool is_duel = false;  ///< Plainly one against one, which needs no search for teams.
};

/// Whether players who will take these roles can all sit in seats of one team.
[[nodiscard]] bool can_seat(std::span<const role_set> players, std::span<const int> seats);

}  // namespace greenroom
