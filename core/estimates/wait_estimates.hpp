#pragma once

#include <map>
#include <memory>
#include <optional>

#include <absl/container/flat_hash_map.h>

#include "core/ledger/outcome.hpp"
#include "messages/views.hpp"

namespace greenroom {

class ledger;
class queue_waits;

/// How long tickets can expect to wait, from what like tickets have lately waited. It follows a
/// copy of the ledger, so any node can answer for any queue. It is in memory only: a new one takes
/// up the tickets that wait, and has estimates once it has seen enough of them end.
class wait_estimates {
public:
  wait_estimates();
  wait_estimates(wait_estimates&&) noexcept;
  wait_estimates& operator=(wait_estimates&&) noexcept;
  ~wait_estimates();

  /// To be called with all of the ledger's changes.
  void follow(const ledger& copy, const ledger_changes& changes);

  /// The median of what is left to wait in one of the ticket's queues, or else the least of those.
  /// Empty if the ticket does not wait, or if nothing supports an estimate.
  [[nodiscard]] std::optional<duration> of_ticket(const ledger& copy, ticket_serial serial,
                                                  std::optional<queue_id> only = {}) const;

  /// The same for the reply to a write, which has not asked for it. A busy queue in which nearly
  /// all can expect a match at once gives only its first few of each second one.
  [[nodiscard]] std::optional<duration> unasked_for(const ledger& copy, ticket_serial serial);

  /// Sets the `expected_wait` and the `roles` of each queue.
  void describe(const ledger& copy, queues_view& seen) const;

private:
  void follow_placement(const ledger& copy);
  void take_up(const ledger& copy, queue_id queue, const ticket_waiting& waiting);

  struct followed_queue {
    std::unique_ptr<queue_waits> waits;
    ticket_serial newest{};
    cluster_time counts_until{};
    int unasked = 0;     ///< Estimates in the second before then,
    int long_waits = 0;  ///< and those of them that were worth telling.
  };

  std::map<queue_id, followed_queue> queues_;
  absl::flat_hash_map<ticket_serial, queue_list> samples_;  ///< The live ones.
};

}  // namespace greenroom
