#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace greenroom {

/// "1 seat" or "2 seats", for a noun whose plural adds an s.
[[nodiscard]] std::string counted(std::integral auto number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

}  // namespace greenroom
