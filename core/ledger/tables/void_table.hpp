#pragma once

#include "core/ledger/tables/basic_table.hpp"

namespace greenroom {

struct void_record {
  cluster_time due = never;

  GREENROOM_FIELDS(due)
};

/// The matches that were voided after the ledger had forgotten them, for as long as history could
/// ask for that again. A row is erased when it is due.
class void_table : public basic_table<match_id, void_record> {
public:
  using basic_table::basic_table;
  using basic_table::erase;

  void add(match_id match, cluster_time until) { set_due(match, rows_.insert(match, {}), until); }

  void count(table_counts& counts) const { counts["voids"] = size(); }
};

}  // namespace greenroom
