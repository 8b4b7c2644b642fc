#pragma once

#include <string>
#include <string_view>

#include <absl/time/time.h>
#include <fmt/format.h>

#include "messages/time.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {

/// A flag's value such as "30s" or "1h30m", from a millisecond to a year. Throws `input_error`.
[[nodiscard]] inline duration read_duration_flag(std::string_view flag, const std::string& text) {
  absl::Duration span;
  if (!absl::ParseDuration(text, &span) || span < absl::Milliseconds(1) ||
      span > absl::FromChrono(std::chrono::hours{std::chrono::days{365}})) {
    throw input_error{
        fmt::format("{} takes a duration with a unit, such as 30s or 5m, up to a year", flag)};
  }
  return absl::ToChronoMilliseconds(span);
}

}  // namespace greenroom
