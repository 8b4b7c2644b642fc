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

template <class Predicate>
std::size_t first_team(const mode_rules& mode, Predicate is_it) {
  return static_cast<std::size_t>(std::ranges::find_if(mode.teams, is_it) - mode.teams.begin());
}

std::size_t first_with_allow(const mode_rules& mode, const team_rules& team) {
  return first_team(mode, [&](const team_rules& other) { return other.allow == team.allow; });
}

int seats_in_role(const team_rules& team, const std::string& role) {
  if (team.roles.empty()) return role.empty() ? team.max : 0;
  const auto found = team.roles.find(role);
  return found == team.roles.end() ? 0 : found->second;
}

bool have_one_size(const team_rules& a, const team_rules& b) {
  return a.min == b.min && a.max == b.max && a.after == b.after && a.multiple_of == b.multiple_of &&
         a.empty_seats == b.empty_seats && a.roles == b.roles;
}

bool is_named_by_a_rule(const mode_rules& mode, const team_rules& team) {
  return std::ranges::count(mode.counts, team.name, &count_rule::team) > 0 ||
         std::ranges::any_of(mode.compare, [&](const comparison_rule& rule) {
           return rule.left.team == team.name || rule.right.team == team.name;
         });
}

bool are_alike(const mode_rules& mode, const team_rules& a, const team_rules& b) {
  return &a == &b || (have_one_size(a, b) && a.allow == b.allow && !is_named_by_a_rule(mode, a) &&
                      !is_named_by_a_rule(mode, b));
}

}  // namespace

int seats_of(const mode_rules& mode) {
  int seats = 0;
  for (const team_rules& team : mode.teams) seats += team.max;
  return seats;
}

std::vector<seat_kind> seat_kinds_of(const mode_rules& mode) {
  std::set<seat_kind> kinds;
  for (const team_rules& team : mode.teams) {
    const std::size_t allow_of = first_with_allow(mode, team);
    if (team.roles.empty()) kinds.insert({"", allow_of});
    for (const auto& [role, seats] : team.roles) kinds.insert({role, allow_of});
  }
  return {kinds.begin(), kinds.end()};
}

seating::seating(const mode_rules& mode) : total{seats_of(mode)} {
  const std::vector<seat_kind> kinds = seat_kinds_of(mode);
  const bool is_choosy =
      std::ranges::any_of(mode.teams, [](const team_rules& one) { return !one.allow.empty(); });
  for (const seat_kind& kind : kinds) {
    roles.push_back(kind.role);
    if (is_choosy) allow_of.push_back(kind.allow_of);
  }
  for (const team_rules& rules : mode.teams) {
    largest_team = std::max<int>(largest_team, rules.max);
    smallest_team = std::min(smallest_team, mode.bots ? 1 : std::max<int>(1, rules.min));
    team& added = teams.emplace_back();
    const std::size_t own_allow = first_with_allow(mode, rules);
    for (const seat_kind& kind : kinds) {
      added.seats.push_back(kind.allow_of == own_allow ? seats_in_role(rules, kind.role) : 0);
    }
    added.first_of_size =
        first_team(mode, [&](const auto& other) { return have_one_size(rules, other); });
    added.first_alike =
        first_team(mode, [&](const auto& other) { return are_alike(mode, rules, other); });
    fewest += rules.min;
  }
  fewest = std::max(1, mode.bots ? std::min<int>(fewest, mode.bots->min_humans) : fewest);
  is_duel = total == 2 && fewest == 2 && teams.size() == 2 && roles.size() == 1 &&
            roles.back().empty() && !mode.bots && !hard_rules{mode}.go_beyond_pairs();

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
