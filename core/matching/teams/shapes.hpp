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

  /// Whether some team's size is left open.
  [[nodiscard]] bool is_loose() const;
  bool operator==(const match_shape&) const = default;
};

using shape_list = absl::InlinedVector<match_shape, 2>;

/// What the mode allows a match whose oldest ticket has waited so long, best first: full, smaller
/// and even, smaller and uneven, with bots. It offers only a few even ones, of up to `players`.
[[nodiscard]] shape_list shapes_after(const mode_rules& mode, duration waited, int players);

/// Whether such a wait allows any shape but the full one.
[[nodiscard]] bool allows_less(const mode_rules& mode, duration waited);

/// When the ticket's wait next allows more shapes, or `never`.
[[nodiscard]] cluster_time next_shapes_at(const mode_rules& mode, const entrant& ticket,
                                          cluster_time now);

}  // namespace greenroom
