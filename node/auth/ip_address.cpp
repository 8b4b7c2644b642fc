#include "node/auth/ip_address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr unsigned address_bits = 128;
constexpr unsigned ipv4_bits = 32;
constexpr ip_network mapped_ipv4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, 96};

ip_address first_bits(ip_address address, unsigned bits) {
  for (unsigned char& byte : address) {
    const unsigned kept = std::min(bits, 8U);
    byte &= static_cast<unsigned char>(0xff00U >> kept);
    bits -= kept;
  }
  return address;
}

/// Some proxies write "192.0.2.7:4711" or "[2001:db8::1]:4711".
std::string_view without_port(std::string_view hop) {
  if (hop.starts_with('[')) return hop.substr(1, hop.find(']') - 1);
  return std::ranges::count(hop, ':') == 1 ? hop.substr(0, hop.find(':')) : hop;
}

}  // namespace

std::optional<ip_address> parse_ip_address(std::string_view text) {
  const std::string spelt =
      (text.find(':') == std::string_view::npos ? "::ffff:" : "") + std::string{text};
  ip_address address{};
  const bool dotted_or_six = text.find_first_of(".:") != std::string_view::npos;
  if (!dotted_or_six || inet_pton(AF_INET6, spelt.c_str(), address.data()) != 1)
    return std::nullopt;
  return address;
}

ip_address subscriber_of(ip_address address) {
  return mapped_ipv4.contains(address) ? address : first_bits(address, address_bits / 2);
}

bool ip_network::contains(const ip_address& address) const {
  return first_bits(address, bits) == start;
}

ip_network parse_ip_network(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto address = parse_ip_address(text.substr(0, slash));
  const unsigned width = text.find(':') == std::string_view::npos ? ipv4_bits : address_bits;
  unsigned given = width;
  if (!address ||
      (slash != std::string_view::npos &&
       !absl::SimpleAtoi(std::string{text.substr(slash + 1)}, &given)) ||
      given > width) {
    throw input_error{
        fmt::format("\"{}\" is neither an address nor a network like 10.0.0.0/8", text)};
  }
  const unsigned bits = address_bits - width + given;
  return {first_bits(*address, bits), bits};
}

ip_address origin_behind(std::span<const ip_network> proxies, ip_address peer,
                         std::string_view forwarded_for) {
  const auto holds_peer = [&](const ip_network& proxy) { return proxy.contains(peer); };
  while (!forwarded_for.empty() && std::ranges::any_of(proxies, holds_peer)) {
    const std::size_t comma = forwarded_for.rfind(',');
    std::string hop{forwarded_for.substr(comma + 1)};
    absl::StripAsciiWhitespace(&hop);
    const auto address = parse_ip_address(without_port(hop));
    if (!address) break;
    peer = *address;
    forwarded_for = forwarded_for.substr(0, comma == std::string_view::npos ? 0 : comma);
  }
  return peer;
}

}  // namespace greenroom
