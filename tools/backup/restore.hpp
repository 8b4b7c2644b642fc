#pragma once

#include "actors/ports/journal.hpp"
#include "core/ledger/ledger_state.hpp"

namespace greenroom {

/// Starts a journal from a state that `restored` gave, and reads it back. Throws
/// `input_error`, having written nothing, unless the journal is empty. A node refuses the journal
/// until this has finished, so a restore that is cut short is never taken for an empty cluster.
void start_journal_from(journal& store, const ledger_state& restored);

}  // namespace greenroom
