#pragma once

#include <vector>

#include <absl/container/node_hash_map.h>

#include "core/halls/hall_queue.hpp"

namespace greenroom {

/// A hall queue and its halls on the caller's thread, for running without actors.
class inline_halls {
public:
  struct decisions {
    std::vector<seat_tickets> seatings;
    std::vector<proposal> proposals;
    std::vector<drop_ticket> drops;
    std::vector<rule_on_request> rulings;
  };

  explicit inline_halls(const queue_assignment& assignment, hall_id last_hall = {})
      : queue_{assignment, last_hall} {}

  void follow(const queue_event& event, cluster_time now) { queue_.follow(event, now); }

  /// Searches, and carries each order to its hall and each report back.
  [[nodiscard]] decisions search(cluster_time now);

  [[nodiscard]] cluster_time next_due() const { return queue_.next_due(); }
  [[nodiscard]] const hall_queue& queue() const { return queue_; }
  [[nodiscard]] std::size_t halls() const { return halls_.size(); }

private:
  hall_queue queue_;
  absl::node_hash_map<hall_id, hall> halls_;
};

}  // namespace greenroom
