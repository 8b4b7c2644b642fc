#pragma once

#include <chrono>
#include <string>

namespace greenroom {

using namespace std::chrono_literals;

using duration = std::chrono::milliseconds;

/// The clock that batches are stamped with. It starts at zero with the journal, never runs
/// backwards, and stands still while the cluster is down. It has no `now()`: time is an input.
struct cluster_clock {};
using cluster_time = std::chrono::time_point<cluster_clock, duration>;

/// A reading of some node's calendar, as the time since 1970. It may be wrong, and may run
/// backwards. Zero for none.
using calendar_time = duration;

/// Later than every deadline.
inline constexpr cluster_time never = cluster_time::max();

/// In UTC, as in "2026-12-31T13:20:00.123Z".
[[nodiscard]] std::string to_rfc3339(calendar_time date);

/// For a sentence, as in "0.4 s", "26 s" or "3 min 20 s".
[[nodiscard]] std::string in_words(duration span);

constexpr double to_seconds(duration span) {
  return std::chrono::duration<double>{span}.count();
}

constexpr duration from_seconds(double seconds) {
  return std::chrono::round<duration>(std::chrono::duration<double>{seconds});
}

}  // namespace greenroom
