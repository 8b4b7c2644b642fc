#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace greenroom {

/// HOST:PORT, where the host is a name, an IPv4 address, or an IPv6 address in brackets.
struct host_and_port {
  std::string host;  ///< Without the brackets.
  std::uint16_t port = 0;

  bool operator==(const host_and_port&) const = default;
};

/// Throws `input_error`.
[[nodiscard]] host_and_port parse_address(std::string_view text);
[[nodiscard]] std::string to_string(const host_and_port& address);

/// The same with a number for its host, an IPv4 one if it has any. Throws `input_error`.
[[nodiscard]] host_and_port resolve(const host_and_port& address);

/// These take an address that is resolved.
[[nodiscard]] bool is_loopback(const host_and_port& address);
[[nodiscard]] bool is_wildcard(const host_and_port& address);

[[nodiscard]] std::string this_host_name();

}  // namespace greenroom
