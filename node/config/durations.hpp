#pragma once

#include <optional>
#include <string_view>

#include "messages/time.hpp"

namespace greenroom {

/// A duration as people type it, such as "500ms", "1h 30m" or "7D". Empty if it is none.
[[nodiscard]] std::optional<duration> parse_duration(std::string_view typed);

}  // namespace greenroom
