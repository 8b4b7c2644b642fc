#include "node/config/durations.hpp"

#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

namespace greenroom {

std::optional<duration> parse_duration(std::string_view typed) {
  std::string text = absl::AsciiStrToLower(absl::StrReplaceAll(std::string{typed}, {{" ", ""}}));
  // Abseil's longest unit is the hour.
  double days = 0;
  if (const std::size_t unit = text.find('d'); unit != std::string::npos) {
    if (!absl::SimpleAtod(text.substr(0, unit), &days) || !std::isfinite(days) || days < 0)
      return std::nullopt;
    text.replace(0, unit + 1, "0h");
  }
  absl::Duration rest;
  if (!absl::ParseDuration(text, &rest)) return std::nullopt;
  return absl::ToChronoMilliseconds(days * absl::Hours(24) + rest);
}

}  // namespace greenroom
