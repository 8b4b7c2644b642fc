#pragma once

#include <cstdint>
#include <deque>

#include "core/matching/backfill/open_matches.hpp"
#include "core/matching/explain/diagnosis.hpp"
#include "core/matching/queue/waiting_room.hpp"

namespace greenroom {

/// Explains the tickets of one match queue, and gives those that time out their reasons. Each of
/// the two searches for only so much work a second, and beyond that tells what pairs of tickets
/// show.
class queue_explainer {
public:
  /// All must outlive this.
  queue_explainer(const mode_rules& mode, const seating& seats, const hard_rules& rules,
                  const waiting_room& room, const open_matches& running)
      : mode_{mode},
        seats_{seats},
        rules_{rules},
        room_{room},
        running_{running},
        parts_{parts_of(mode)} {}

  /// All but the queue's name.
  [[nodiscard]] explanation explain(const waiter& subject, cluster_time now);

  struct timeout {
    end_reason reason;
    std::int64_t work = 0;  ///< In the steps of a search.
  };
  [[nodiscard]] timeout time_out(const waiter& subject);

private:
  /// Work that accrues with time. It can be overdrawn.
  struct allowance {
    std::int64_t left = 0;
    cluster_time counted_to = always;

    [[nodiscard]] std::int64_t for_one_ticket(cluster_time now);
  };

  void look_around(diagnosis& found, const waiter& subject, cluster_time now,
                   std::size_t limit) const;

  const mode_rules& mode_;
  const seating& seats_;
  const hard_rules& rules_;
  const waiting_room& room_;
  const open_matches& running_;
  std::deque<rule_part> parts_;
  allowance for_questions_;
  allowance for_timeouts_;
};

}  // namespace greenroom
