#pragma once

#include <algorithm>
#include <cstddef>

#include <absl/container/inlined_vector.h>

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// The most seats of these roles that a ticket can settle. A party that refuses fill settles a
/// whole team, of whichever size.
[[nodiscard]] inline int seats_settled(const seating& seats, candidate ticket, role_set roles) {
  int settled = ticket.ticket->fill ? 0 : seats.largest_team - ticket.size();
  for (const offer& player : ticket.offers()) settled += (player.roles & roles) != 0 ? 1 : 0;
  return settled;
}

/// Holds some candidates against a mode's `demands`. Those that do not cover them make no match.
class supply {
public:
  /// The seating must outlive this.
  explicit supply(const seating& seats) : seats_{&seats} {
    for (const seating::demand& wanted : seats.demands) lacking_.push_back(wanted.seats);
  }

  void add(candidate ticket) { change(ticket, -1); }
  void remove(candidate ticket) { change(ticket, 1); }

  /// Of the demands, only those for no role beyond `roles` count.
  [[nodiscard]] bool covers(int may_stay_empty = 0, role_set roles = any_role) const {
    return unmet(may_stay_empty, roles) == nullptr;
  }

  /// The last such demand that is not covered, or null.
  [[nodiscard]] const seating::demand* unmet(int may_stay_empty, role_set roles) const {
    for (std::size_t i = lacking_.size(); i-- > 0;) {
      const seating::demand& wanted = seats_->demands[i];
      if (lacking_[i] > may_stay_empty && (wanted.roles & ~roles) == 0) return &wanted;
    }
    return nullptr;
  }

  /// The roles that have less than half as many players for each seat as all roles have.
  [[nodiscard]] role_set scarce_roles() const {
    const auto players_per_seat = [&](std::size_t i) {
      return 1 - static_cast<double>(lacking_[i]) / seats_->demands[i].seats;
    };
    role_set scarce = 0;
    for (std::size_t i = 1; i < lacking_.size() && i <= seats_->roles.size(); ++i) {
      if (2 * players_per_seat(i) < players_per_seat(0)) scarce |= seats_->demands[i].roles;
    }
    return scarce;
  }

private:
  void change(candidate ticket, int by) {
    const std::span<int> lacking = lacking_;
    const std::span<const seating::demand> demands = seats_->demands;
    for (const offer& player : ticket.offers()) {
      for (std::size_t i = 0; i < lacking.size(); ++i) {
        lacking[i] += (player.roles & demands[i].roles) != 0 ? by : 0;
      }
    }
    if (ticket.ticket->fill) return;
    for (int& seats : lacking) seats += by * (seats_->largest_team - ticket.size());
  }

  const seating* seats_;
  absl::InlinedVector<int, 8> lacking_;
};

}  // namespace greenroom
