#pragma once

#include <optional>
#include <vector>

#include "core/matching/search/search.hpp"

namespace greenroom {

/// The search for a ticket whose usual one was cut short by a crowd. It works in small steps, and
/// goes on from where it stopped, whoever has come or gone since.
///
/// It sweeps every lane for the nearest tickets that the ticket may meet, past any number that it
/// may not. If those make no match, they may be a crowd that hides the ones who would. So it takes
/// a pivot, a candidate that such a crowd may not meet, and sweeps for those who suit both.
class deep_search {
public:
  /// Gives a ticket that is still in the pool, or null.
  using ticket_finder = absl::FunctionRef<const entrant*(ticket_serial)>;

  explicit deep_search(const entrant& ticket) : group_{{ticket.serial, 0}} {}

  /// Takes one step. The search is of the ticket's pool, and the ticket is still in it.
  [[nodiscard]] std::optional<team_split> go_on(match_search& search, ticket_finder find);

  /// Whether it has ended without a match.
  [[nodiscard]] bool is_over() const { return group_.empty(); }
  /// The earliest time at which something that it was refused is allowed.
  [[nodiscard]] cluster_time next_chance() const { return next_chance_; }

private:
  /// A candidate, in a form that outlasts it.
  struct name {
    ticket_serial ticket{};
    std::size_t option = 0;
  };

  /// One lane, from the ticket's rating in one direction.
  struct leg {
    candidate_index::shelf_name shelf;
    lane_kind kind;
    bool upwards = false;
    lane::position reached;
    int players_wanted = 0;  ///< Once this is used up, the leg ends with some left unseen.
    std::vector<name> found;
  };

  [[nodiscard]] static candidate_list resolve(std::span<const name> names, ticket_finder find);
  void plan_sweep(match_search& search, candidates group);
  [[nodiscard]] bool walk(match_search& search, candidates group, leg& along);
  [[nodiscard]] std::vector<name> pivots_among(match_search& search, ticket_finder find) const;
  void choose_next_group(std::vector<name> pivots, const entrant& ticket);

  std::vector<name> group_;         ///< The ticket, and the pivots that have been added to it.
  std::vector<name> other_pivots_;  ///< To try in place of the first.
  std::optional<std::vector<leg>> legs_;
  std::size_t legs_done_ = 0;
  int sweeps_ = 0;
  cluster_time next_chance_ = never;
};

}  // namespace greenroom
