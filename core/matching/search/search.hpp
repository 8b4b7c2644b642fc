#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "core/matching/queue/pool.hpp"
#include "core/matching/rules/counts.hpp"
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
  /// Past this much work, a search makes no attempt that it can do without.
  static constexpr std::int64_t work_budget = 500'000;

  static constexpr ticket_serial every_ticket{~std::uint64_t{0}};

  /// What a search for an overdue ticket has besides. It takes any match that the rules allow.
  struct rescue_terms {
    std::function<bool(const entrant&)> is_available;
    candidate_list first_choices;
  };

  const mode_rules& mode;
  const seating& seats;
  const hard_rules& rules;
  const pool& waiting;
  cluster_time now;
  const rescue_terms* rescue = nullptr;
  bool is_deep = false;  ///< It tries more combinations of the candidates that it has.
  /// Refusals of younger tickets than this are no chances: those look again for themselves.
  ticket_serial answers_up_to = every_ticket;

  // What it assumes of the match that it looks for. See `wait_steps`.
  wait_steps::stage stage;
  match_ages ages;
  counts_in_force counts;

  std::int64_t work = 0;             ///< In steps about as long as one check of a pair.
  cluster_time next_chance = never;  ///< The earliest time at which a refusal so far is lifted.
  bool cut_short = false;            ///< Candidates that might have served were left unseen.
  bool holds_out = false;  ///< It has passed over a match that it would take if arrivals dried up.

  [[nodiscard]] bool over_budget() const { return work > work_budget; }
  /// Whether a closer match, or a like party, is worth waiting for at all.
  [[nodiscard]] bool may_wait() const {
    return rescue == nullptr && waiting.arrivals.dried_up_from() > now;
  }

  [[nodiscard]] bool parties_may_wait() const {
    return rescue == nullptr && waiting.arrivals.stopped_from() > now;
  }

  /// From here on it looks for matches of the present stage that have this ticket.
  void lead_with(const entrant& lead) {
    assume(match_ages{.newest = stage.newest}.with(lead.since));
  }
  void assume(const match_ages& known) {
    ages = known;
    if (!mode.counts.empty()) counts = {mode, ages, now};
  }

  /// Whether that time has come. If not, it is a chance.
  bool reached(cluster_time time) {
    if (time > now) next_chance = std::min(next_chance, time);
    return time <= now;
  }

  /// From when a match of these tickets is worth making.
  [[nodiscard]] cluster_time worth_making(candidates tickets) const {
    return may_wait() ? worth_making_from(mode, tickets) : always;
  }

  /// How far the rules between teams are from allowing these now: zero if they do.
  double strain_of(const team_split& split, team_progress progress) {
    if (!rules.has_team_rules()) return 0;
    const match_teams match{{split.teams.begin(), split.teams.end()}};
    for (const team_members& team : split.teams) work += rules.work_to_judge(team);
    const team_verdict verdict = rules.judge(match, progress, now);
    return reached(verdict.allowed_from()) ? 0 : verdict.strain();
  }
  bool allows(const team_split& split, team_progress progress) {
    return strain_of(split, progress) == 0;
  }

  bool may_meet(candidate a, candidate b) {
    ++work;
    if (a.ticket == b.ticket || b.ticket->since > stage.came_by ||
        (rescue != nullptr && !rescue->is_available(*b.ticket))) {
      return false;
    }
    const cluster_time from = rules.allow_from(a, b, ages);
    return std::max(a.ticket->serial, b.ticket->serial) <= answers_up_to ? reached(from)
                                                                         : from <= now;
  }
};

/// Whether a rating is too far from the lead's for now. If so, its window's widening is a chance.
[[nodiscard]] bool is_out_of_reach(match_search& search, candidate lead, double rating);

/// Adds the candidates of one lane that the rules allow with `lead` now, the nearest in rating
/// first, until they have `players` players. False if it stopped short of some that are in reach.
[[nodiscard]] bool find_candidates_in(match_search& search, const lane& along, candidate lead,
                                      int players, candidate_list& found);

/// The same for each lane whose kind is wanted, on the shelves that the lead's labels point to.
[[nodiscard]] bool find_candidates(match_search& search, candidate lead, int players,
                                   candidate_list& found,
                                   absl::FunctionRef<bool(const lane_kind&)> is_wanted);
/// The same for every kind. If it stops short, so does the search.
[[nodiscard]] candidate_list find_candidates(match_search& search, candidate lead, int players);

/// Leaves each candidate once, by age.
void remove_repeats(candidate_list& tickets);

/// How much `lead` would rather have others, in rating points, apart from the gap in rating.
[[nodiscard]] double preference_cost(const match_search& search, candidate lead, candidate other);

/// The three ways to look for a match of one kind. Without a match, the search says when to try
/// again.
struct match_finder {
  /// A match that the arrival or the wait of `ticket` has made possible. It may go to an older
  /// ticket and leave this one out.
  std::optional<team_split> (*after)(match_search&, const entrant& ticket);
  /// A match that has this ticket.
  std::optional<team_split> (*with)(match_search&, const entrant& ticket);
  /// A match of the lead and some of these, each of whom it may meet.
  std::optional<team_split> (*among)(match_search&, candidate lead, candidates others);
};

extern const match_finder duel_finder;
extern const match_finder team_finder;

[[nodiscard]] inline const match_finder& finder_for(const seating& seats) {
  return seats.is_duel ? duel_finder : team_finder;
}

}  // namespace greenroom
