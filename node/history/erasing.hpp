#pragma once

#include "actors/ports/history_store.hpp"
#include "node/history/sql_database.hpp"

namespace greenroom {

/// Takes a player out of history's rows, as the ledger takes them out of its own. Safe to repeat.
void erase_from_history(sql_database& database, const player_erasure& erasure);

}  // namespace greenroom
