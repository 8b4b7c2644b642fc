#pragma once

#include <algorithm>
#include <vector>

#include "core/ledger/tables/basic_table.hpp"

namespace greenroom {

struct lease_record {
  duration length{};
  cluster_time due = never;          ///< Never, while it has keepers.
  std::vector<incarnation> keepers;  ///< The nodes at which a client watches what has it.

  GREENROOM_FIELDS(length, due, keepers)
};

template <class Id>
class basic_lease_table : public basic_table<Id, lease_record> {
public:
  using basic_table<Id, lease_record>::basic_table;
  using basic_table<Id, lease_record>::erase;

  void open(Id id, duration length, cluster_time now) {
    this->set_due(id, this->rows_.insert(id, {.length = length}), now + length);
  }

  /// Starts the lease anew. While any node says `keep`, it does not run.
  void renew(Id id, incarnation node, bool keep, cluster_time now) {
    lease_record& lease = this->edit(id);
    std::erase(lease.keepers, node);
    if (keep) lease.keepers.push_back(node);
    this->set_due(id, lease, lease.keepers.empty() ? now + lease.length : never);
  }

  void restart_those_kept_by(incarnation node, cluster_time now) {
    for (auto id = this->rows_.after({}); id; id = this->rows_.after(*id)) {
      if (std::ranges::count(this->at(*id).keepers, node) > 0) renew(*id, node, false, now);
    }
  }
};

/// The leases of live tickets. A ticket whose lease is due expires.
class lease_table : public basic_lease_table<ticket_serial> {
public:
  using basic_lease_table::basic_lease_table;

  void count(table_counts& counts) const { counts["leases"] = size(); }
};

/// Those of running matches' servers, in modes with `server_lease`. One that has lapsed stays, and
/// can be renewed.
class server_lease_table : public basic_lease_table<match_id> {
public:
  using basic_lease_table::basic_lease_table;

  void lapse(match_id match) { set_due(match, edit(match), never); }

  [[nodiscard]] bool has_lapsed(match_id match) const {
    const lease_record* lease = find(match);
    return lease != nullptr && lease->due == never && lease->keepers.empty();
  }

  void count(table_counts& counts) const { counts["server_leases"] = size(); }
};

}  // namespace greenroom
