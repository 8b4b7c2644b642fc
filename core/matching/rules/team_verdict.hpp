#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "core/matching/rules/widening.hpp"
#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// The tickets of each team, as in the mode. Some may be empty.
using team_list = std::span<const candidates>;

/// The teams of a match that is about to be made or added to.
struct match_teams {
  absl::InlinedVector<candidates, 4> teams;
  absl::InlinedVector<candidates, 4> before;  ///< In a backfill: without the newcomers.
};

/// What the rules between teams say of a match. Each gives it a measure to hold against a limit.
/// Leavers can break any such rule, so a backfill only must not make a measure worse.
class team_verdict {
public:
  using measure = absl::FunctionRef<double(team_list)>;

  /// The match must outlive this.
  team_verdict(const match_teams& match, cluster_time now) : match_{match}, now_{now} {}

  void limit(const widening& bound, measure gap) {
    const double found = gap(match_.teams);
    if (found <= bound.start || is_no_worse(found, gap)) return;
    const cluster_time since = ages().since(bound.by);
    add(includes_from(bound, found, since), found - width_after(bound, now_ - since));
  }

  /// For a measure that must be zero, until the rule lapses.
  void require(const std::optional<lapse>& lapses, measure breach) {
    const double found = breach(match_.teams);
    if (found > 0 && !is_no_worse(found, breach)) add(lapsed_from(lapses, ages()), found);
  }

  /// `always`, a time, or `never`.
  [[nodiscard]] cluster_time allowed_from() const { return from_; }
  /// Above zero unless the match is allowed now. It only says which of two is nearer to that.
  [[nodiscard]] double strain() const { return strain_; }

private:
  [[nodiscard]] bool is_no_worse(double found, measure of) const {
    // A match that all have left starts afresh.
    const bool has_players = !std::ranges::all_of(match_.before, &candidates::empty);
    return has_players && found <= of(match_.before);
  }

  [[nodiscard]] match_ages ages() const {
    match_ages known;
    for (const candidates team : match_.teams) known = ages_of(team, known);
    return known;
  }

  void add(cluster_time from, double excess) {
    from_ = std::max(from_, from);
    if (from > now_) strain_ += std::max(excess, std::numeric_limits<double>::min());
  }

  const match_teams& match_;
  cluster_time now_;
  cluster_time from_ = always;
  double strain_ = 0;
};

/// The highest less the lowest of what `figure` gives for each team that has players.
template <class Figure>
[[nodiscard]] double gap_among(team_list teams, Figure figure) {
  double lowest = unreachable;
  double highest = -unreachable;
  for (const candidates team : teams) {
    if (team.empty()) continue;
    const double value = figure(team);
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  return std::max(0.0, highest - lowest);
}

}  // namespace greenroom
