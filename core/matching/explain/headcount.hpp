#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/matching/tickets/entrant.hpp"
#include "messages/explanation.hpp"

namespace greenroom {

/// Holds the players that are in a ticket's range against those that its match needs now.
class headcount {
public:
  /// It starts with the ticket's own players. `oldest` is when the first in its range came. The
  /// mode and the seating must outlive it.
  headcount(const mode_rules& mode, const seating& seats, const entrant& ticket,
            cluster_time oldest, cluster_time now);

  void add(const entrant& other);

  [[nodiscard]] bool is_short() const { return wanted_roles() != 0; }
  /// Whether that ticket brings a player of a kind that is missing.
  [[nodiscard]] bool could_use(const entrant& other) const;
  /// Whether it is short of some roles rather than of players.
  [[nodiscard]] bool lacks_roles() const;

  /// Of any role.
  [[nodiscard]] int players_lacking() const { return std::max(0, std::ranges::max(lacking_)); }

  /// Adds who is missing and who is there, in the past tense if the wait `is_over`. Unless it
  /// `saw_all`, more may be there.
  void tell(explanation& told, bool is_over, bool saw_all) const;

private:
  [[nodiscard]] role_set wanted_roles() const;
  [[nodiscard]] std::string players_of_kind(int count, role_set roles) const;

  const mode_rules& mode_;
  const seating& seats_;
  std::vector<int> lacking_;  ///< For each of the seating's demands.
  std::vector<int> present_;  ///< The same.
  int own_players_;
};

/// The roles that one of the ticket's players takes, in any of its role options.
[[nodiscard]] role_set roles_of(const entrant& ticket, std::size_t player);

}  // namespace greenroom
