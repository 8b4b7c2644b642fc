#pragma once

#include <string_view>

namespace greenroom {

/// Clients and proxies resolve these in a path, even percent-encoded, so no URL can name them.
[[nodiscard]] inline bool is_dot_segment(std::string_view id) {
  return id == "." || id == "..";
}

}  // namespace greenroom
