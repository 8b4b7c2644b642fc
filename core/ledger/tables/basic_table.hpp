#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <absl/container/btree_set.h>

#include "core/ledger/tables/paged_table.hpp"
#include "messages/time.hpp"

namespace greenroom {

/// The size of each table and index, by name.
using table_counts = std::map<std::string, std::uint64_t>;

/// What every table of the ledger builds on: its rows, and the order of their deadlines. A record
/// has a deadline if it has a field `due`. The class of a table adds its indexes, the changes that
/// keep them true, and a `count` that reports their sizes. Only the rows are stored.
template <class Id, class Record, class Stored = paged_table<Id, Record>>
class basic_table {
public:
  using stored = Stored;

  explicit basic_table(Stored rows = {}) : rows_{std::move(rows)} {
    if constexpr (has_deadlines) {
      rows_.for_each([this](Id id, const Record& record) {
        if (record.due != never) deadlines_.emplace(record.due, id);
      });
    }
  }

  static constexpr bool has_deadlines = requires(Record record) { record.due; };

  [[nodiscard]] const Stored& rows() const { return rows_; }
  [[nodiscard]] const Record* find(Id id) const { return rows_.find(id); }
  [[nodiscard]] const Record& at(Id id) const { return rows_.at(id); }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  [[nodiscard]] cluster_time next_due() const {
    return deadlines_.empty() ? never : deadlines_.begin()->first;
  }
  /// The row that `next_due` is for. Of two that are due together, the lower id comes first.
  [[nodiscard]] Id first_due() const { return deadlines_.begin()->second; }
  [[nodiscard]] std::size_t deadlines() const { return deadlines_.size(); }

  /// See `paged_table`.
  void pack(cluster_time now) { rows_.pack(now); }

protected:
  /// An id above all that are in use, for rows that nothing else refers to.
  [[nodiscard]] Id unused_id() const {
    return Id{number_of(rows_.before(Id{UINT64_MAX}).value_or(Id{})) + 1};
  }

  [[nodiscard]] Record& edit(Id id) { return rows_.edit(id); }

  /// The only way to write `due`. `record` is the row of `id`.
  void set_due(Id id, Record& record, cluster_time due) {
    if (record.due != never) deadlines_.erase({record.due, id});
    record.due = due;
    if (due != never) deadlines_.emplace_hint(deadlines_.end(), due, id);
  }

  void erase(Id id) {
    if constexpr (has_deadlines) {
      if (const cluster_time due = at(id).due; due != never) deadlines_.erase({due, id});
    }
    rows_.erase(id);
  }

  Stored rows_;

private:
  absl::btree_set<std::pair<cluster_time, Id>> deadlines_;
};

}  // namespace greenroom
