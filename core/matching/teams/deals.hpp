#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/matching/search/search.hpp"

namespace greenroom {

[[nodiscard]] inline double weight_of(candidate ticket) {
  return ticket.rating() * ticket.size();
}

[[nodiscard]] inline double strongest_in(candidate ticket) {
  return std::ranges::max(ticket.offers(), {}, &offer::rating).rating;
}

/// One way to share out up to 16 tickets among up to three teams.
struct deal {
  static constexpr std::size_t most_teams = 3;
  static constexpr std::size_t bits_per_ticket = 2;

  /// The gap between the highest team mean and the lowest, and the cost of unlike parties.
  double cost = 0;
  double strongest = 0;                ///< Each open team's best rating, summed.
  std::optional<std::int64_t> regret;  ///< For the caller to work out.
  std::uint32_t teams = 0;

  /// An index into the open teams.
  [[nodiscard]] std::size_t team_of(std::size_t ticket) const {
    return teams >> (bits_per_ticket * ticket) & ((1U << bits_per_ticket) - 1);
  }
};

/// The deals of `movable`, largest first: the tickets of a match's `open` teams, that keep the
/// sizes of those teams and leave their means apart by at most `widest_gap`. Those that only swap
/// alike teams count once.
[[nodiscard]] std::vector<deal> every_deal(match_search& search, const team_split& match,
                                           std::span<const std::size_t> open, candidates movable,
                                           double widest_gap);

}  // namespace greenroom
