#pragma once

#include <string>

#include "node/client/load_run.hpp"

namespace greenroom {

/// Tables for a person.
[[nodiscard]] std::string load_report_text(const load_outcome& result);

/// One object on one line. Times are in seconds.
[[nodiscard]] std::string load_report_json(const load_outcome& result);

/// Throws if the cluster stopped answering, lost a ticket or booked one twice.
void require_clean_run(const load_outcome& result);

}  // namespace greenroom
