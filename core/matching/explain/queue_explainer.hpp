#pragma once

#include <cstdint>
#include <deque>

#include "core/matching/explain/diagnosis.hpp"
#include "core/matching/queue/waiting_room.hpp"

namespace greenroom {

/// Explains the tickets of one match queue, and gives those that time out their reasons.
class queue_explainer {
public:
  /// All must outlive this.
  queue_explainer(const mode_rules& mode, const seating& seats, const hard_rules& rules,
                  const waiting_room& room)
      : mode_{mode}, seats_{seats}, rules_{rules}, room_{room}, parts_{parts_of(mode)} {}

  /// All but the queue's name. The work is bounded.
  [[nodiscard]] explanation explain(const waiter& subject, cluster_time now) const;

  struct timeout {
    end_reason reason;
    std::int64_t work = 0;  ///< In the steps of a search.
  };
  /// When many time out at once, only the first are searched for.
  [[nodiscard]] timeout time_out(const waiter& subject);

private:
  void look_around(diagnosis& found, const waiter& subject, std::size_t limit) const;

  const mode_rules& mode_;
  const seating& seats_;
  const hard_rules& rules_;
  const waiting_room& room_;
  std::deque<rule_part> parts_;

  /// The latest to time out. Until the ledger has ended them, they are in no pool and have not
  /// left.
  std::deque<ticket_serial> timed_out_;
  cluster_time second_began_{};
  std::int64_t work_this_second_ = 0;
};

}  // namespace greenroom
