#pragma once

#include <vector>

#include "core/matching/entrant.hpp"

namespace greenroom {

/// How many humans each team of a match is to have. A party that refuses fill may have fewer.
struct match_shape {
  struct bounds {
    int least = 0;
    int most = 0;
    bool operator==(const bounds&) const = default;
  };

  std::vector<bounds> teams;
  bool with_bots = false;

  /// Whether some team's size is left open.
  [[nodiscard]] bool is_loose() const;
  bool operator==(const match_shape&) const = default;
};

/// What the mode allows a match whose oldest ticket has waited so long, best first: full, smaller
/// and even, smaller and uneven, with bots. It offers only a few even ones, of up to `players`.
[[nodiscard]] std::vector<match_shape> shapes_after(const mode_rules& mode, duration waited,
                                                    int players);

/// When the ticket's wait next allows more shapes, or `never`.
[[nodiscard]] cluster_time next_shapes_at(const mode_rules& mode, const entrant& ticket,
                                          cluster_time now);

/// The fewest players that any shape has.
[[nodiscard]] int fewest_players(const mode_rules& mode);

}  // namespace greenroom
