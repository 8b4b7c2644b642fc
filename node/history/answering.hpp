#pragma once

#include "actors/ports/history_store.hpp"
#include "node/history/sql_database.hpp"

namespace greenroom {

/// What clients ask of history. A late result is such a question, and is recorded here.
[[nodiscard]] history_answer answer_from_history(sql_database& database,
                                                 const history_question& question);

}  // namespace greenroom
