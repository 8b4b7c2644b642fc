#include "core/matching/teams/role_assignment.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include <absl/container/inlined_vector.h>

namespace greenroom {
namespace {

// Each is more than a whole match can gather of the next.
constexpr std::int64_t missed_first_choice = std::int64_t{max_match_players} * max_mode_roles;
constexpr std::int64_t seniority_per_regret = std::int64_t{max_match_players} * max_match_players;
constexpr std::int64_t ruled_out = std::numeric_limits<std::int64_t>::max() / 2;

struct role_seeker {
  const entrant::player* player = nullptr;
  role_set offered = 0;
  std::int64_t seniority = 0;  ///< How many tickets of the team are younger.
  std::size_t role = 0;

  [[nodiscard]] std::int64_t regret_in(std::size_t other) const {
    const int rank = player->rank_of(other);
    return rank == 0 ? 0 : missed_first_choice + rank;
  }

  [[nodiscard]] std::int64_t cost_in(std::size_t other) const {
    if ((offered >> other & 1U) == 0) return ruled_out;
    const std::int64_t regret = regret_in(other);
    return regret == 0 ? 0 : regret * seniority_per_regret + seniority;
  }
};

/// Seats the last of `seekers` by the cheapest chain of moves that ends in a free seat, which keeps
/// the whole assignment the cheapest (successive shortest paths).
bool seat_last(std::span<role_seeker> seekers, std::span<int> free) {
  role_seeker& newcomer = seekers.back();
  for (role_set left = newcomer.offered; left != 0; left &= left - 1) {
    const auto role = static_cast<std::size_t>(std::countr_zero(left));
    if (free[role] > 0 && newcomer.player->rank_of(role) == 0) {
      newcomer.role = role;
      --free[role];
      return true;
    }
  }

  std::array<std::int64_t, max_mode_roles> cost{};
  std::array<role_seeker*, max_mode_roles> mover{};
  for (std::size_t role = 0; role < free.size(); ++role) {
    cost[role] = newcomer.cost_in(role);
    mover[role] = &newcomer;
  }

  for (bool improved = true; std::exchange(improved, false);) {
    for (role_seeker& seated : seekers.first(seekers.size() - 1)) {
      if (cost[seated.role] == ruled_out) continue;
      const std::int64_t vacated = cost[seated.role] - seated.cost_in(seated.role);
      for (role_set left = seated.offered; left != 0; left &= left - 1) {
        const auto role = static_cast<std::size_t>(std::countr_zero(left));
        const std::int64_t there = seated.cost_in(role);
        if (vacated + there >= cost[role]) continue;
        cost[role] = vacated + there;
        mover[role] = &seated;
        improved = true;
      }
    }
  }

  std::optional<std::size_t> end;
  for (std::size_t role = 0; role < free.size(); ++role) {
    if (free[role] > 0 && cost[role] < (end ? cost[*end] : ruled_out)) end = role;
  }
  if (!end) return false;
  --free[*end];
  std::size_t role = *end;
  while (mover[role] != &newcomer) std::swap(mover[role]->role, role);
  newcomer.role = role;
  return true;
}

}  // namespace

std::optional<role_assignment> assign_roles(candidates team, std::span<const int> seats) {
  absl::InlinedVector<int, max_mode_roles> free{seats.begin(), seats.end()};
  absl::InlinedVector<role_seeker, max_mode_roles> seekers;
  for (const candidate& member : team) {
    const auto is_younger = [&](candidate other) {
      return other.ticket->serial > member.ticket->serial;
    };
    const std::int64_t seniority = seats.size() > 1 ? std::ranges::count_if(team, is_younger) : 0;
    const std::span<const offer> offers = member.offers();
    for (std::size_t i = 0; i < offers.size(); ++i) {
      seekers.push_back({&member.ticket->players()[i], offers[i].roles, seniority});
      if (!seat_last(seekers, free)) return std::nullopt;
    }
  }

  role_assignment result;
  for (const role_seeker& seeker : seekers) {
    result.roles.push_back(static_cast<std::uint8_t>(seeker.role));
    result.regret += seeker.regret_in(seeker.role);
  }
  return result;
}

}  // namespace greenroom
