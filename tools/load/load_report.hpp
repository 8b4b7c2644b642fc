#pragma once

#include <string>

#include "tools/load/load_run.hpp"
#include "tools/load/match_tally.hpp"

namespace greenroom {

/// Tables for a person.
[[nodiscard]] std::string load_report_text(const load_outcome& result,
                                           const match_tally& tally = {});

/// One object on one line. Times are in seconds.
[[nodiscard]] std::string load_report_json(const load_outcome& result,
                                           const match_tally& tally = {});

/// Throws if the cluster stopped answering, lost a ticket or booked one twice.
void require_clean_run(const load_outcome& result);

}  // namespace greenroom
