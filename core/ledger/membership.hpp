#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/rules_in_force.hpp"
#include "messages/batch.hpp"

namespace greenroom {

struct cluster_member {
  node_info node;
  incarnation id{};
  std::uint64_t next_sequence = 0;

  GREENROOM_FIELDS(node, id, next_sequence)
};

struct placed_queue {
  queue_name name;
  bool in_force = false;  ///< A queue that the rules have dropped keeps its id and its name.
  incarnation owner{};    ///< Zero for none.
  queue_epoch epoch{};

  GREENROOM_FIELDS(name, in_force, owner, epoch)
};

/// Who is in the cluster, who sequences, and who owns each queue.
class membership {
public:
  /// Returns the incarnation that the change ended, if any. Call `place_queues` afterwards.
  std::optional<incarnation> apply(const member_change& change);

  /// Leaves no member and no sequencer, as in a new journal. The queues stay.
  void retire_all();

  /// Puts exactly these queues in force, each under a new epoch, and returns their ids.
  std::map<queue_name, queue_id> set_queues(const std::vector<queue_name>& names);

  /// Spreads the queues evenly with the fewest moves. A draining node gets none while there is a
  /// node that does not drain.
  void place_queues();

  /// Has the queue's owner start it afresh, from the ledger.
  void start_new_epoch(queue_id queue);

  /// True, once, for a member's next submission.
  [[nodiscard]] bool take(const submission& offered);

  /// Whether a command from that ownership of the queue still counts.
  [[nodiscard]] bool is_current(queue_id queue, queue_epoch epoch) const;

  [[nodiscard]] const cluster_member* find(node_token token) const;
  [[nodiscard]] const cluster_member* find(incarnation id) const;
  [[nodiscard]] const cluster_member* sequencer() const { return find(sequencer_); }

  /// Longest-serving first.
  [[nodiscard]] const std::vector<cluster_member>& members() const { return members_; }

  /// Indexed by `queue_id`.
  [[nodiscard]] const std::vector<placed_queue>& queues() const { return queues_; }
  [[nodiscard]] const placed_queue& queue(queue_id id) const { return queues_.at(number_of(id)); }

private:
  void admit(const node_info& node);
  std::optional<incarnation> retire(node_token token);
  void hand_over(placed_queue& queue, incarnation owner);

  std::vector<cluster_member> members_;
  std::vector<placed_queue> queues_;
  node_token sequencer_{};
  incarnation last_incarnation_{};
  queue_epoch last_epoch_{};

public:
  GREENROOM_FIELDS(members_, queues_, sequencer_, last_incarnation_, last_epoch_)
};

}  // namespace greenroom
