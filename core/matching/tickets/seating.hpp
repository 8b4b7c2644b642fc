#pragma once

// The seats that a mode's teams have, and which players can take them.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "messages/rules.hpp"

namespace greenroom {

/// Bit N stands for role N of `roles_of`.
using role_set = std::uint32_t;
inline constexpr role_set any_role = ~role_set{0};

/// The players of a full match.
[[nodiscard]] int seats_of(const mode_rules& mode);

/// The roles of all the teams, sorted. The seats of a team without roles count as the role "".
[[nodiscard]] std::vector<std::string> roles_of(const mode_rules& mode);

/// A mode's teams in numbers.
struct seating {
  struct team {
    absl::InlinedVector<int, 4> seats;  ///< By role.
    std::size_t first_alike = 0;        ///< The first team that differs from this in name only.
  };

  /// A full match needs a player who takes one of these roles for each of their seats.
  struct demand {
    role_set roles = 0;
    int seats = 0;
  };

  explicit seating(const mode_rules& mode);

  std::vector<std::string> roles;
  std::vector<team> teams;
  /// All roles, then each one, then all but each one. With up to three roles, solo players who meet
  /// these can be seated (Hall's theorem).
  std::vector<demand> demands;
  int largest_team = 0;
  int total = 0;         ///< The players of a full match.
  int fewest = 0;        ///< The players of the smallest, without its bots.
  bool is_duel = false;  ///< Plainly one against one, which needs no search for teams.
};

/// Whether players who will take these roles can all sit in seats of one team.
[[nodiscard]] bool can_seat(std::span<const role_set> players, std::span<const int> seats);

}  // namespace greenroom
