#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/matching/queue/pool.hpp"
#include "core/matching/rules/hard_rules.hpp"
#include "core/matching/search/patience.hpp"

namespace greenroom {

/// A second choice of role, in rating points.
inline constexpr double concession_cost = 25;

// Searches make many short lists, which these keep off the heap.
using team_members = absl::InlinedVector<candidate, 6>;
using candidate_list = absl::InlinedVector<candidate, 32>;

/// The tickets of a match, in their teams.
struct team_split {
  absl::InlinedVector<team_members, 2> teams;  ///< As in the mode.
  bool with_bots = false;

  [[nodiscard]] candidate_list tickets() const;
};

/// One search on behalf of one ticket: what it works with, and what it has learnt.
struct match_search {
  /// A search that was cut short is repeated with more effort, up to this.
  static constexpr int most_effort = 3;
  /// Past this much work, a search makes no attempt that it can do without.
  static constexpr std::int64_t work_budget = 1'000'000;

  const mode_rules& mode;
  const seating& seats;
  const hard_rules& rules;
  const pool& waiting;
  cluster_time now;
  int effort = 0;

  std::int64_t work = 0;             ///< In steps about as long as one check of a pair.
  cluster_time next_chance = never;  ///< The earliest time at which a refusal so far is lifted.
  bool cut_short = false;            ///< Candidates that might have served were left unseen.
  bool holds_out = false;  ///< It has passed over a match that it would take if arrivals dried up.

  [[nodiscard]] bool over_budget() const { return work > work_budget; }

  /// Whether that time has come. If not, it is a chance.
  bool reached(cluster_time time) {
    if (time > now) next_chance = std::min(next_chance, time);
    return time <= now;
  }

  /// From when a match of these tickets is worth making.
  [[nodiscard]] cluster_time worth_making(candidates tickets) const {
    return waiting.arrivals.dried_up_from() <= now ? always : worth_making_from(mode, tickets);
  }

  /// Whether the rules between teams allow these now. See `hard_rules::allow_teams_from`.
  bool allows(const team_split& split, bool is_balanced) {
    if (!rules.has_team_rules()) return true;
    match_teams match;
    for (const team_members& team : split.teams) match.teams.push_back({team});
    return reached(rules.allow_teams_from(match, is_balanced));
  }

  bool may_meet(candidate a, candidate b) {
    ++work;
    return a.ticket != b.ticket && reached(rules.allow_from(a, b));
  }
};

/// The candidates that the rules allow with `lead` now: from each lane, the nearest in rating,
/// until they have `players` players.
[[nodiscard]] candidate_list find_candidates(match_search& search, candidate lead, int players);

/// The same for one lane, added to `found`. False if it stopped short of some that are in reach.
[[nodiscard]] bool find_candidates_in(match_search& search, const lane& along, candidate lead,
                                      int players, candidate_list& found);

/// How much `lead` would rather have others, in rating points, apart from the gap in rating.
[[nodiscard]] double preference_cost(const match_search& search, candidate lead, candidate other);

/// A match that the arrival or the wait of `ticket` has made possible. It may go to an older ticket
/// and leave this one out. Without one, the search says when to try again.
[[nodiscard]] std::optional<team_split> find_duel(match_search& search, const entrant& ticket);
[[nodiscard]] std::optional<team_split> find_teams(match_search& search, const entrant& ticket);

}  // namespace greenroom
