#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/matching/search.hpp"
#include "core/matching/teams/shapes.hpp"

namespace greenroom {

/// A match in the making: tickets in the seats of a shape, each player in a role that they offer.
///
/// A party is tied to the team that it was added to. A plain solo player is not, and moves to any
/// other seat that makes room for a newcomer, so the order in which they come never matters.
class draft {
public:
  /// Every team is to get a party of at least `party_floor`.
  draft(match_search& search, const match_shape& shape, int party_floor);

  /// The places worth trying for a ticket, best first: teams, or none for one that needs no tie.
  [[nodiscard]] std::vector<std::optional<std::size_t>> places_for(candidate ticket) const;

  /// Fails, and adds nothing, if the ticket does not fit or leaves no room for those still needed.
  [[nodiscard]] bool add(candidate ticket, std::optional<std::size_t> team);
  void remove_last();

  [[nodiscard]] int free_seats() const { return free_total_; }
  [[nodiscard]] candidates tickets() const { return tickets_; }

  /// How many more solo players it takes to fill the teams that their parties leave one seat in.
  [[nodiscard]] int solos_lacking() const;

  /// The teams, with the untied players spread as evenly as they can be.
  [[nodiscard]] team_split split();

private:
  /// A player, or a blank that keeps a seat empty.
  struct occupant {
    role_set roles = 0;
    std::optional<std::size_t> tie;
    std::optional<std::size_t> slot;  ///< Team times the number of roles, plus role.
  };

  struct team_state {
    int free = 0;
    int untied = 0;  ///< Seats that are free, or have a player who can move.
    std::vector<candidate> tied;
  };

  [[nodiscard]] bool needs_tie(candidate ticket) const;
  [[nodiscard]] bool leaves_room() const;
  bool admit(role_set roles, std::optional<std::size_t> tie);
  bool seat(std::size_t who);
  bool seat_by_moving_others(std::size_t who);
  [[nodiscard]] std::optional<std::size_t> best_free_slot(const occupant& who) const;
  void move(occupant& who, std::optional<std::size_t> slot);

  match_search& search_;
  const match_shape& shape_;
  int party_floor_;
  std::size_t roles_;

  std::vector<int> free_;      ///< By slot.
  std::vector<bool> visited_;  ///< By slot, within one `seat`.
  int free_total_ = 0;
  std::vector<team_state> teams_;
  std::vector<occupant> occupants_;
  std::vector<candidate> tickets_;
  std::vector<std::size_t> first_occupant_;  ///< By ticket.
};

}  // namespace greenroom
