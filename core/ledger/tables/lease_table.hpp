#pragma once

#include <algorithm>
#include <vector>

#include "core/ledger/tables/basic_table.hpp"

namespace greenroom {

struct lease_record {
  duration length{};
  cluster_time due = never;          ///< Never, while it has keepers.
  std::vector<incarnation> keepers;  ///< The nodes at which a client watches the ticket.

  GREENROOM_FIELDS(length, due, keepers)
};

/// The leases of live tickets. A ticket whose lease is due expires.
class lease_table : public basic_table<ticket_serial, lease_record> {
public:
  using basic_table::basic_table;
  using basic_table::erase;

  void open(ticket_serial ticket, duration length, cluster_time now) {
    set_due(ticket, rows_.insert(ticket, {.length = length}), now + length);
  }

  /// Starts the lease anew. While any node says `keep`, it does not run.
  void renew(ticket_serial ticket, incarnation node, bool keep, cluster_time now) {
    lease_record& lease = edit(ticket);
    std::erase(lease.keepers, node);
    if (keep) lease.keepers.push_back(node);
    set_due(ticket, lease, lease.keepers.empty() ? now + lease.length : never);
  }

  void restart_those_kept_by(incarnation node, cluster_time now) {
    for (auto ticket = rows_.after({}); ticket; ticket = rows_.after(*ticket)) {
      if (std::ranges::count(at(*ticket).keepers, node) > 0) renew(*ticket, node, false, now);
    }
  }

  void count(table_counts& counts) const { counts["leases"] = size(); }
};

}  // namespace greenroom
