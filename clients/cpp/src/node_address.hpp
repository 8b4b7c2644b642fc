#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace greenroom::client {

struct node_address {
  std::string host;  ///< An IPv6 address has no brackets.
  std::uint16_t port = 0;
  bool secure = false;
};

/// Reads "HOST:PORT", or the same after "http://", "https://", "ws://" or "wss://". With a scheme,
/// its usual port may be left out. Throws `std::invalid_argument`.
[[nodiscard]] node_address parse_node_url(std::string_view url);

/// As "HOST:PORT".
[[nodiscard]] std::string to_string(const node_address& node);

}  // namespace greenroom::client
