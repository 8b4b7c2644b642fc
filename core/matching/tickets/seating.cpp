#include "core/matching/tickets/seating.hpp"

#include <algorithm>
#include <set>
#include "core/matching/rules/hard_rules.hpp"

namespace greenroom {
namespace {

/// Seats players one by one, moving earlier ones to other roles where that makes room.
struct role_matching {
  std::span<const role_set> players;
  absl::InlinedVector<int, max_mode_roles> free;
  absl::InlinedVector<std::size_t, max_mode_roles> role_of;

  bool seat(std::size_t player, role_set& tried) {
    for (std::size_t role = 0; role < free.size(); ++role) {
      const role_set bit = role_set{1} << role;
      if ((players[player] & ~tried & bit) == 0) continue;
      tried |= bit;
      if (free[role] > 0 || vacate(role, tried)) {
        --free[role];
        role_of[player] = role;
        return true;
      }
    }
    return false;
  }

  bool vacate(std::size_t role, role_set& tried) {
    for (std::size_t other = 0; other < role_of.size(); ++other) {
      if (role_of[other] == role && seat(other, tried)) {
        ++free[role];
        return true;
      }
    }
    return false;
  }
};

}  // namespace

int seats_of(const mode_rules& mode) {
  int seats = 0;
  for (const team_rules& team : mode.teams) seats += team.max;
  return seats;
}

std::vector<std::string> roles_of(const mode_rules& mode) {
  std::set<std::string> roles;
  for (const team_rules& team : mode.teams) {
    if (team.roles.empty()) roles.emplace();
    for (const auto& [role, seats] : team.roles) roles.insert(role);
  }
  return {roles.begin(), roles.end()};
}

seating::seating(const mode_rules& mode) : roles{roles_of(mode)}, total{seats_of(mode)} {
  for (const team_rules& rules : mode.teams) {
    largest_team = std::max<int>(largest_team, rules.max);
    team& added = teams.emplace_back();
    for (const std::string& role : roles) {
      const auto found = rules.roles.find(role);
      const int unnamed = role.empty() && rules.roles.empty() ? rules.max : 0;
      added.seats.push_back(found == rules.roles.end() ? unnamed : found->second);
    }
    const auto is_alike = [&](const team_rules& other) {
      return other.min == rules.min && other.max == rules.max && other.after == rules.after &&
             other.multiple_of == rules.multiple_of && other.roles == rules.roles;
    };
    added.first_alike =
        static_cast<std::size_t>(std::ranges::find_if(mode.teams, is_alike) - mode.teams.begin());
    fewest += rules.min;
  }
  if (mode.bots) fewest = std::min<int>(fewest, mode.bots->min_humans);
  is_duel = total == 2 && teams.size() == 2 && roles.back().empty() && !mode.bots &&
            hard_rules{mode}.beyond_pairs().empty();

  const role_set all_roles = (role_set{1} << roles.size()) - 1;
  demands.push_back({all_roles, total});
  for (std::size_t role = 0; roles.size() > 1 && role < roles.size(); ++role) {
    int seats = 0;
    for (const team& each : teams) seats += each.seats[role];
    demands.push_back({role_set{1} << role, seats});
  }
  for (std::size_t role = 0; roles.size() > 2 && role < roles.size(); ++role) {
    demands.push_back({all_roles & ~(role_set{1} << role), total - demands[1 + role].seats});
  }
}

bool can_seat(std::span<const role_set> players, std::span<const int> seats) {
  role_matching matching{.players = players, .free{seats.begin(), seats.end()}};
  matching.role_of.assign(players.size(), seats.size());
  for (std::size_t player = 0; player < players.size(); ++player) {
    role_set tried = 0;
    if (!matching.seat(player, tried)) return false;
  }
  return true;
}

}  // namespace greenroom
