#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/matching/search/search.hpp"
#include "core/matching/teams/shapes.hpp"

namespace greenroom {

/// A match in the making: tickets in the seats of a shape, each player in a role that they offer.
///
/// A party is tied to the team that it was added to. A plain solo player is not, and moves to any
/// other seat that makes room for a newcomer, so the order in which they come never matters.
class draft {
public:
  /// A team's index, or `no_team`.
  using place = std::size_t;
  static constexpr place no_team = max_match_players;
  using place_list = absl::InlinedVector<place, 4>;

  /// Every team is to get a party of at least `party_floor`. With `ties_all`, or a rule that judges
  /// teams as they fill, solo players are tied too.
  draft(match_search& search, const match_shape& shape, int party_floor, bool ties_all);

  /// The places worth trying for a ticket, best first: teams, or none for one that needs no tie.
  [[nodiscard]] place_list places_for(candidate ticket) const;

  /// Fails, and adds nothing, if the ticket does not fit or leaves no room for those still needed.
  [[nodiscard]] bool add(candidate ticket, place team);
  void remove_last();

  [[nodiscard]] int free_seats() const { return free_total_; }
  [[nodiscard]] candidates tickets() const { return tickets_; }

  /// How many more solo players it takes to fill the teams that their parties leave one seat in.
  [[nodiscard]] int solos_lacking() const;

  /// The teams, with the untied players spread as evenly as they can be, or packed.
  [[nodiscard]] team_split split();

private:
  /// A player, or a blank that keeps a seat empty.
  struct occupant {
    role_set roles = 0;
    place tie = no_team;
    place team = no_team;  ///< Where they sit.
    std::size_t role = 0;
  };

  struct team_state {
    int free = 0;
    int untied = 0;        ///< Seats that are free, or have a player who can move.
    role_set open = 0;     ///< The roles with a free seat.
    role_set visited = 0;  ///< Within one `seat`.
    std::array<std::uint8_t, max_mode_roles> free_by_role{};
    team_members tied;
  };

  [[nodiscard]] bool needs_tie(candidate ticket) const;
  [[nodiscard]] bool leaves_room() const;
  [[nodiscard]] bool is_allowed_so_far() const;
  bool admit(role_set roles, place tie);
  bool seat(occupant& who);
  bool take_free_seat(occupant& who);
  bool seat_by_moving_others(occupant& who);
  void stand(occupant& who);
  void sit(occupant& who, place team, std::size_t role);

  match_search& search_;
  const match_shape& shape_;
  int party_floor_;
  bool packs_humans_;  ///< Into as few teams as they fit in, and bots fill the rest.
  bool judges_filling_;
  bool ties_all_;

  int free_total_ = 0;
  std::vector<team_state> teams_;
  std::vector<occupant> occupants_;
  candidate_list tickets_;
  absl::InlinedVector<std::size_t, 16> first_occupant_;  ///< By ticket.
};

}  // namespace greenroom
