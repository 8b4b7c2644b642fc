#pragma once

#include <vector>

#include "core/ledger/ledger_views.hpp"

namespace greenroom {

/// The state machine that every node keeps a copy of: a pure function from (state, command, time)
/// to changes or a named refusal. It sees that a ticket ends once and that a player has one at a
/// time, and knows nothing of how a good match is chosen.
///
/// A refusal leaves the ledger as it was, unless its command says otherwise.
class ledger : public ledger_views {
public:
  /// A burst of deadlines is spread over several batches.
  static constexpr std::size_t deadlines_per_batch = 4096;

  ledger() = default;
  explicit ledger(ledger_state state) : ledger_views{std::move(state)} {}

  /// Applies the journal's next batch: its time, its changes of members, its format, then the
  /// submissions that have not been applied before. Throws `unknown_field`, after which the ledger
  /// is of no use, for a command that a later build wrote.
  std::vector<submission_outcomes> apply(const batch& next);

  /// The two halves of a batch, for running without a journal.
  void advance(cluster_time time);
  outcome apply(const command& asked, incarnation sender = {});

  /// When `advance` next has something to do.
  [[nodiscard]] cluster_time next_deadline() const;
  [[nodiscard]] ledger_changes take_changes();
  /// For storing. Its cost grows with the pages of the tables, of 64 rows each.
  [[nodiscard]] ledger_state snapshot() const { return db_.snapshot(); }

private:
  void raise_format(format_number format);
  std::vector<outcome> run_all(const submission& taken);
};

}  // namespace greenroom
