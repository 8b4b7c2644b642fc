#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace greenroom {

/// An IPv6 address, or an IPv4 address mapped into one.
using ip_address = std::array<unsigned char, 16>;

[[nodiscard]] std::optional<ip_address> parse_ip_address(std::string_view text);

/// What one subscriber is given: an IPv4 address, or the first 64 bits of an IPv6 address.
[[nodiscard]] ip_address subscriber_of(ip_address address);

struct ip_network {
  ip_address start{};
  unsigned bits = 0;

  [[nodiscard]] bool contains(const ip_address& address) const;
};

/// Reads "10.0.0.0/8", "fd00::/8" or one address. Throws `input_error`.
[[nodiscard]] ip_network parse_ip_network(std::string_view text);

/// Whom a request is from: the last address of `X-Forwarded-For` and the peer that is not one of
/// the proxies. Whatever stands before it was written by somebody who is not trusted.
[[nodiscard]] ip_address origin_behind(std::span<const ip_network> proxies, ip_address peer,
                                       std::string_view forwarded_for);

}  // namespace greenroom
