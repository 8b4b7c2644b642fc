#pragma once

#include <memory>
#include <string>

#include "actors/ports/history_store.hpp"
#include "node/journal/open_journal.hpp"

namespace greenroom {

struct history_connection {
  std::unique_ptr<history_store> store;  ///< Null if there is no place for history.
  std::string name;                      ///< For the log, without what is secret.
};

/// One connection to the history at `url`, which is `sqlite:PATH` or a libpq URL. If that is empty,
/// history is beside the journal: in a file next to SQLite's, or in the same schema of PostgreSQL.
///
/// Throws `input_error` for a bad URL. The store is not touched before the first call.
[[nodiscard]] history_connection open_history(const std::string& url,
                                              const journal_options& journal);

}  // namespace greenroom
