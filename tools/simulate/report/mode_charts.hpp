#pragma once

#include <string>
#include <vector>

#include "tools/simulate/report/chart.hpp"
#include "tools/simulate/study.hpp"

namespace greenroom {

/// Waits, gaps, and who gave up or expired, each over time and by rating, with a line or two for
/// each run. A line has a few dozen points at most, however long the trace.
[[nodiscard]] std::vector<chart> charts_of(const study& done, const std::string& mode);

/// Mean wait against mean gap, or against the share lost where the mode has no ratings.
[[nodiscard]] chart sweep_chart(const study& done, const std::string& mode);

}  // namespace greenroom
