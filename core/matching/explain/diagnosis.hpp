#pragma once

#include <cstdint>
#include <deque>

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
      : search_{search}, parts_{parts}, ticket_{ticket}, seen_{parts, ticket, search.now} {}

  /// Looks at a pool's nearest tickets, until it has seen about `limit` in all.
  void look_at(const pool& others, std::size_t limit);
  /// For one that has left while this ticket waited. These come last.
  void recall(const entrant& gone, cluster_time left_at);

  /// All but the queue's name.
  [[nodiscard]] explanation explain();
  /// For a ticket that times out. Unless it `may_search`, it blames only what pairs of tickets
  /// show.
  [[nodiscard]] std::string reason(bool may_search);

  /// In the steps of a search.
  [[nodiscard]] std::int64_t work() const {
    return work_ + std::ssize(seen_.findings()) * std::ssize(parts_);
  }

private:
  void tell(explanation& told, bool may_search);
  bool tell_of_party(explanation& told) const;
  void tell_who_is_missing(explanation& told, const headcount& players) const;
  void tell_of_patience(explanation& told, const team_split& possible) const;
  void tell_of_teams(explanation& told, trial_search& trial, cluster_time match_at) const;
  void tell_of_others(explanation& told, const headcount& players) const;

  const match_search& search_;
  const std::deque<rule_part>& parts_;
  const entrant& ticket_;
  survey seen_;
  candidate_list field_;  ///< Those of its own pool that were seen.
  bool is_over_ = false;
  std::int64_t work_ = 0;
};

}  // namespace greenroom
