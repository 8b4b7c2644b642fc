// What truthful replies mean for explanations and the queue screen.
#pragma once

#include "tests/promises/checkers.hpp"

namespace greenroom {

/// Exactly the live tickets are explained, each with its present window. Only an open queue has an
/// expected wait.
[[nodiscard]] breaches check_explanations(const history& seen);

}  // namespace greenroom
