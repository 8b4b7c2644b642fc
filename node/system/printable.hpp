#pragma once

#include <string>

namespace greenroom {

/// UTF-8 with '?' for each character that could steer a terminal, start a line, or reorder the text
/// around it: the C0 and C1 controls, the line separators, and the overrides of direction.
[[nodiscard]] std::string printable(std::string text);

}  // namespace greenroom
