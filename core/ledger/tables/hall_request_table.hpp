#pragma once

#include <absl/container/btree_map.h>

#include <vector>

#include "core/ledger/tables/basic_table.hpp"
#include "messages/commands.hpp"

namespace greenroom {

struct hall_request_record {
  hall_id hall{};  ///< A hall that is being opened has no record yet.
  queue_id queue{};
  incarnation sender{};  ///< The node whose client waits for the answer.
  hall_command asked;
  cluster_time due = never;  ///< When it is dropped unanswered.

  GREENROOM_FIELDS(hall, queue, sender, asked, due)
};

struct stored_hall_requests : paged_table<hall_request_id, hall_request_record> {
  hall_request_id last{};
};

/// The requests that wait for their halls' rulings. A hall rules on its own in order.
class hall_request_table
    : public basic_table<hall_request_id, hall_request_record, stored_hall_requests> {
public:
  static constexpr std::size_t most_for_a_hall = 256;
  /// Longer than it takes to give a dead node's halls to another.
  static constexpr duration patience = 3s;

  explicit hall_request_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](auto id, const auto& request) { by_hall_[request.hall].push_back(id); });
  }

  /// Zero if none waits.
  [[nodiscard]] hall_request_id first_for(hall_id hall) const {
    const auto found = by_hall_.find(hall);
    return found == by_hall_.end() ? hall_request_id{} : found->second.front();
  }

  [[nodiscard]] std::size_t count_for(hall_id hall) const {
    const auto found = by_hall_.find(hall);
    return found == by_hall_.end() ? 0 : found->second.size();
  }

  hall_request_id add(hall_request_record request, cluster_time now) {
    const hall_request_id id = next_id(rows_.last);
    by_hall_[request.hall].push_back(id);
    set_due(id, rows_.insert(id, std::move(request)), now + patience);
    return id;
  }

  hall_request_record take(hall_request_id id) {
    hall_request_record taken = at(id);
    const auto waiting = by_hall_.find(taken.hall);
    std::erase(waiting->second, id);
    if (waiting->second.empty()) by_hall_.erase(waiting);
    erase(id);
    return taken;
  }

  void count(table_counts& counts) const { counts["hall_requests"] = size(); }

private:
  absl::btree_map<hall_id, std::vector<hall_request_id>> by_hall_;
};

}  // namespace greenroom
