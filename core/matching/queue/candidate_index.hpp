#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "core/matching/queue/lane.hpp"
#include "core/matching/rules/hard_rules.hpp"

namespace greenroom {

/// What a candidate brings to a team. Each kind has a lane of its own, so that a search finds the
/// nearest of a rare kind, a tank or a party of four, however many of a common kind are nearer.
struct lane_kind {
  int size = 1;
  role_set roles = 0;
  std::uint32_t counted_by = 0;  ///< A bit for each of the mode's `counts`.
  bool fill = true;

  auto operator<=>(const lane_kind&) const = default;
};

/// Candidates by kind.
struct shelf {
  std::vector<std::pair<lane_kind, lane>> lanes;  ///< In the order of their kinds. None is empty.
  int players = 0;  ///< A party that refuses fill counts as a whole team.

  /// Null if there is none.
  [[nodiscard]] const lane* find(const lane_kind& kind) const;
};

/// Tickets by the labels that the rules give them, then by kind, then by rating.
class candidate_index {
public:
  /// A labelling's place among a ticket's, and a label of it.
  using shelf_name = std::pair<std::size_t, label>;
  static constexpr shelf_name whole{~std::size_t{0}, 0};

  /// Shelves that between them hold every ticket that some ticket may meet. None is empty.
  struct shelf_choice {
    absl::InlinedVector<std::pair<shelf_name, const shelf*>, 4> shelves;
    int players = 0;
  };

  /// All three must outlive it.
  candidate_index(const mode_rules& mode, const seating& seats, const hard_rules& rules)
      : mode_{&mode}, seats_{&seats}, rules_{&rules} {}

  /// The ticket must stay where it is until it is erased.
  void insert(const entrant& ticket) { change(ticket, true); }
  void erase(const entrant& ticket) { change(ticket, false); }

  [[nodiscard]] const shelf& all() const { return all_; }
  /// Null if it is empty. A shelf stays where it is only until the next change.
  [[nodiscard]] const shelf* find(const shelf_name& name) const;

  [[nodiscard]] shelf_choice everything() const { return {{{whole, &all_}}, all_.players}; }
  /// By the labelling that leaves the fewest players, or `whole` if the ticket seeks no label.
  [[nodiscard]] shelf_choice labelled_for(const entrant& ticket) const;
  /// The same, but `whole` where the labels would save little.
  [[nodiscard]] shelf_choice quickest_for(const entrant& ticket) const;

  /// For `team_same`: the tickets with this one's value, or null.
  [[nodiscard]] const shelf* team_mates_of(const entrant& ticket) const;
  /// The shelves of all values that have the players for a team.
  [[nodiscard]] const absl::btree_set<shelf_name>& whole_teams() const { return whole_teams_; }

private:
  void change(const entrant& ticket, bool is_added);

  const mode_rules* mode_;
  const seating* seats_;
  const hard_rules* rules_;
  shelf all_;
  absl::flat_hash_map<shelf_name, shelf> labelled_;
  absl::btree_set<shelf_name> whole_teams_;
};

}  // namespace greenroom
