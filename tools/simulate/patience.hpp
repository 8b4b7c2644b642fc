#pragma once

#include <optional>
#include <vector>

#include "tools/simulate/trace.hpp"

namespace greenroom {

/// For each row, the wait after which its players give up, if they ever do.
///
/// That is its `cancel_after`, where it has one. Of any other recorded ticket it is known only that
/// it bore its `seen_for`. It gets a longer wait, drawn from how its mode's tickets that waited as
/// long went on to give up (the Kaplan-Meier estimate). The same trace gets the same draws.
[[nodiscard]] std::vector<std::optional<duration>> patience_of(const trace& arrivals);

}  // namespace greenroom
