#pragma once

#include <absl/container/inlined_vector.h>

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// How many humans each team of a match is to have. A party that refuses fill may have fewer.
struct match_shape {
  struct bounds {
    int least = 0;
    int most = 0;
    bool operator==(const bounds&) const = default;
  };

  absl::InlinedVector<bounds, 4> teams;
  bool with_bots = false;
  double size_gap = lifted;  ///< The most that teams of one kind may differ by.

  /// Whether some team's size is left open.
  [[nodiscard]] bool is_loose() const;
  bool operator==(const match_shape&) const = default;
};

using shape_list = absl::InlinedVector<match_shape, 2>;

/// The least size of a team at `now`, in a match of those ages.
[[nodiscard]] int least_size_of(const team_rules& team, const match_ages& ages, cluster_time now);

/// What the mode allows such a match, best first: full, smaller and even, smaller and uneven, with
/// bots. It offers only a few even ones, of up to `players`.
[[nodiscard]] shape_list shapes_for(const mode_rules& mode, const match_ages& ages,
                                    cluster_time now, int players);

/// Whether it allows any shape but the full one.
[[nodiscard]] bool allows_less(const mode_rules& mode, const match_ages& ages, cluster_time now);

/// When the ticket's wait next passes a team's `after` or that of bots, or `never`.
[[nodiscard]] cluster_time next_shapes_at(const mode_rules& mode, const entrant& ticket,
                                          cluster_time now);

}  // namespace greenroom
