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

  [[nodiscard]] bool covers(int may_stay_empty = 0) const {
    return std::ranges::all_of(lacking_, [&](int seats) { return seats <= may_stay_empty; });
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
