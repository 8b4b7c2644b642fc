#pragma once

#include <span>
#include <string>

#include "tools/simulate/study.hpp"

namespace greenroom {

/// A bar for each trial, of what became of its tickets, with the same in words.
[[nodiscard]] std::string outcome_bars(std::span<const trial> trials);

}  // namespace greenroom
