#pragma once

#include <chrono>

namespace greenroom {

/// A reading of one node's monotonic clock. It paces that node's work, and safety never rests on
/// it.
using local_time = std::chrono::steady_clock::time_point;

inline constexpr local_time not_due = local_time::max();

}  // namespace greenroom
