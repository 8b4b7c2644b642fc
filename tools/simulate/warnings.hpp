#pragma once

// Where a study's figures could be misread.

#include <span>
#include <string>
#include <vector>

#include "tools/simulate/study.hpp"

namespace greenroom {

/// One for each trial. Where it matches clearly fewer of its tickets than the best of them does, a
/// few words on the chief reason, such as "61% gave up". Otherwise empty. Such a trial's waits and
/// gaps leave out the players who were hardest to match, and cannot be compared with the others'.
[[nodiscard]] std::vector<std::string> losses_among(std::span<const trial> trials);

/// Sentences, for a study that has been run on those arrivals.
[[nodiscard]] std::vector<std::string> warnings_of(const study& done, const trace& arrivals);

}  // namespace greenroom
