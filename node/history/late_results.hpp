#pragma once

#include "node/history/feed_lineage.hpp"

namespace greenroom {

/// Records a result, or a backend's void, for a match that is over for the ledger.
[[nodiscard]] history_answer take_late_result(sql_database& database, loaded_match match,
                                              const report_result& asked,
                                              const history_question& question,
                                              const feed_lineage& lineage);

}  // namespace greenroom
