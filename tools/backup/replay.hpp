#pragma once

#include <string>

#include "actors/ports/journal.hpp"
#include "core/ledger/ledger_state.hpp"

namespace greenroom {

struct replayed_journal {
  ledger_state state;
  /// Why `state` is the last good one, and not that of the journal's head. Empty if it is that.
  std::string stopped_because;
  /// Why the newest snapshot was of no use, if an older one had to serve.
  std::string passed_over;
};

/// Works out the ledger as a node would, but writes nothing, so nodes may be at work meanwhile. It
/// has every write that was acknowledged before the call. An empty journal gives position 0.
/// Throws `journal_error`, which is worth another try, or `unreadable_data` if nothing can be read.
[[nodiscard]] replayed_journal replay_journal(journal& store);

}  // namespace greenroom
