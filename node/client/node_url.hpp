#pragma once

#include <string>
#include <vector>

#include "node/net/address.hpp"

namespace greenroom {

struct node_url {
  host_and_port address;
  bool secure = false;

  bool operator==(const node_url&) const = default;
};

/// Reads "HOST:PORT", or the same after "http://", "https://", "ws://" or "wss://". With a scheme,
/// its usual port may be left out. Throws `input_error`.
[[nodiscard]] std::vector<node_url> parse_node_urls(const std::vector<std::string>& urls);

[[nodiscard]] inline std::string to_string(const node_url& node) {
  return to_string(node.address);
}

}  // namespace greenroom
