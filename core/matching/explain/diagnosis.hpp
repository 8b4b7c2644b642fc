#pragma once

#include <cstdint>
#include <deque>

#include "core/matching/backfill/open_match.hpp"
#include "core/matching/explain/headcount.hpp"
#include "core/matching/explain/survey.hpp"
#include "core/matching/explain/trial_search.hpp"
#include "messages/explanation.hpp"

namespace greenroom {

/// Finds out why one ticket of a match queue waits.
///
/// If too few players are in its range, it says who is missing, and blames the rule that has turned
/// away the most of them. If enough are, it searches among them without each part of the rules in
/// turn, and blames the one whose absence gives a match.
class diagnosis {
public:
  /// `search` is one of the ticket's pool. All must outlive this.
  diagnosis(const match_search& search, const std::deque<rule_part>& parts, const entrant& ticket)
      : search_{search},
        parts_{parts},
        ticket_{ticket},
        seen_{parts, ticket, search.now},
        seats_seen_{parts, ticket, search.now} {}

  /// Looks at a pool's nearest tickets, until it has seen about `limit` in all.
  void look_at(const pool& others, std::size_t limit);
  /// For one that has left while this ticket waited. With `never`, it counts as still there.
  void recall(const entrant& gone, cluster_time left_at);

  /// For a running match that has seats to fill.
  void look_at(const open_match& running);

  // Each searches for no more than the work of its `budget`.

  /// All but the queue's name.
  [[nodiscard]] explanation explain(std::int64_t budget);
  /// For a ticket that times out.
  [[nodiscard]] std::string reason(std::int64_t budget);

  /// In the steps of a search.
  [[nodiscard]] std::int64_t work() const {
    return work_ + std::ssize(seen_.findings()) * std::ssize(parts_);
  }

private:
  void tell(explanation& told, std::int64_t budget);
  [[nodiscard]] headcount count_players(cluster_time at) const;
  bool tell_of_party(explanation& told) const;
  void tell_who_is_missing(explanation& told, const headcount& players) const;
  void tell_of_patience(explanation& told, const team_split& possible) const;
  void tell_of_teams(explanation& told, trial_search& trial, cluster_time other_deal_at) const;
  void tell_of_others(explanation& told, const headcount& players) const;
  void tell_of_running_matches(explanation& told) const;
  void tell_of_smaller_match(explanation& told, const headcount& players) const;

  const match_search& search_;
  const std::deque<rule_part>& parts_;
  const entrant& ticket_;
  survey seen_;
  survey
      seats_seen_;  ///< For each running match with a seat for it, the ticket that suits it least.
  candidate_list field_;  ///< Those of its own pool that were seen.
  bool is_over_ = false;
  bool saw_all_ = true;
  std::int64_t work_ = 0;
};

}  // namespace greenroom
