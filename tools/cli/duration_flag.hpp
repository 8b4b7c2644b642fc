#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include "node/config/durations.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {

/// A flag's value such as "30s" or "1h30m", from a millisecond to a year. Throws `input_error`.
[[nodiscard]] inline duration read_duration_flag(std::string_view flag, const std::string& text) {
  const std::optional<duration> span = parse_duration(text);
  if (!span || *span < 1ms || *span > std::chrono::days{365}) {
    throw input_error{
        fmt::format("{} takes a duration with a unit, such as 30s or 5m, up to a year", flag)};
  }
  return *span;
}

}  // namespace greenroom
