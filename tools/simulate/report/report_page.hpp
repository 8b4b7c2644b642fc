#pragma once

#include <string>

#include "tools/simulate/study.hpp"

namespace greenroom {

/// One self-contained HTML page of a study that was planned `for_report`. Its size depends on the
/// number of modes, and not on the trace's length.
[[nodiscard]] std::string report_page(const study& done);

}  // namespace greenroom
