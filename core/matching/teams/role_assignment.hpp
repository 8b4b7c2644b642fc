#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <absl/container/inlined_vector.h>

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

struct role_assignment {
  absl::InlinedVector<std::uint8_t, 16> roles;  ///< Of the players, ticket by ticket.
  /// Lower is better: first by how many players miss their first choice, then by how far.
  std::int64_t regret = 0;
};

/// The roles with the least regret for one team, if its players fit its seats at all. Between two
/// who want one seat, and all else equal, the older ticket gets it.
[[nodiscard]] std::optional<role_assignment> assign_roles(candidates team,
                                                          std::span<const int> seats);

}  // namespace greenroom
