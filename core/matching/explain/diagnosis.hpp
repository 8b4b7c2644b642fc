#pragma once

#include <string>
#include <vector>

#include "core/matching/queue/pool.hpp"
#include "core/matching/rules/hard_rules.hpp"
#include "messages/explanation.hpp"

namespace greenroom {

/// What the rules say of the tickets nearest to one that waits.
class diagnosis {
public:
  diagnosis(const mode_rules& mode, const seating& seats, const hard_rules& rules,
            const entrant& ticket, cluster_time now);

  /// Looks at the pool's nearest tickets, until it has seen `limit` in all.
  void survey(const pool& others, std::size_t limit);

  struct finding {
    const entrant* other = nullptr;
    const hard_rule* objection = nullptr;  ///< Null if the two may meet.
    cluster_time allowed_from = never;
  };
  [[nodiscard]] const std::vector<finding>& findings() const { return findings_; }

  /// What holds the ticket back, as a clause. `earlier` is a rule that turned away a ticket that
  /// has left since, or null.
  [[nodiscard]] std::string cause(const hard_rule* earlier) const;

  /// All but the queue's name. `next_search` is when the queue will look again, or `never`.
  [[nodiscard]] explanation explain(const arrival_history& arrivals, const hard_rule* earlier,
                                    cluster_time next_search) const;

private:
  [[nodiscard]] int players_allowed() const;
  [[nodiscard]] int players_needed() const;
  [[nodiscard]] std::string team_obstacles() const;
  [[nodiscard]] std::optional<duration> expected_wait(const arrival_history& arrivals,
                                                      cluster_time next_search) const;

  const mode_rules& mode_;
  const seating& seats_;
  const hard_rules& rules_;
  const entrant& ticket_;
  cluster_time now_;
  std::vector<finding> findings_;
};

/// As a clause, for a ticket whose `playable_from` has not come.
[[nodiscard]] std::string why_it_cannot_play(const hard_rules& rules, const entrant& ticket,
                                             cluster_time now);

/// Adds how wide the ticket's rating window is and when it next widens, if the mode has one.
void explain_window(explanation& told, const mode_rules& mode, const entrant& ticket,
                    cluster_time now);

}  // namespace greenroom
