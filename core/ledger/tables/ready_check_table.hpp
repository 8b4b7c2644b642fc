#pragma once

#include <algorithm>
#include <vector>

#include "core/ledger/tables/basic_table.hpp"

namespace greenroom {

/// A claim's ready check, while it is under way.
struct check_record {
  std::vector<bool> accepted;  ///< By seat, team after team.
  bool is_excused = false;     ///< The cluster faltered meanwhile, so silence is nobody's fault.
  duration hold{};             ///< The claim's, for the step after this.

  [[nodiscard]] std::size_t accepted_count() const { return std::ranges::count(accepted, true); }

  GREENROOM_FIELDS(accepted, is_excused, hold)
};

/// The ready checks that are under way. A check's deadline is its claim's.
class ready_check_table : public basic_table<match_id, check_record> {
public:
  using basic_table::basic_table;
  using basic_table::erase;

  void open(match_id claim, std::size_t seats, duration hold) {
    rows_.insert(claim, {.accepted = std::vector<bool>(seats), .hold = hold});
  }

  /// False if that seat had accepted already.
  bool accept(match_id claim, std::size_t seat) {
    if (at(claim).accepted[seat]) return false;
    edit(claim).accepted[seat] = true;
    return true;
  }

  void excuse_all() {
    for (auto id = rows_.after({}); id; id = rows_.after(*id)) edit(*id).is_excused = true;
  }

  void count(table_counts& counts) const { counts["ready_checks"] = size(); }
};

}  // namespace greenroom
