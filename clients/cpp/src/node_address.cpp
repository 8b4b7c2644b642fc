#include "node_address.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace greenroom::client {
namespace {

constexpr std::uint16_t http_port = 80;
constexpr std::uint16_t https_port = 443;
constexpr std::string_view host_characters = "abcdefghijklmnopqrstuvwxyz0123456789.-_:%";

bool drop_prefix(std::string_view& text, std::string_view prefix) {
  const bool is_there = text.starts_with(prefix);
  if (is_there) text.remove_prefix(prefix.size());
  return is_there;
}

bool drop_suffix(std::string_view& text, std::string_view suffix) {
  const bool is_there = text.ends_with(suffix);
  if (is_there) text.remove_suffix(suffix.size());
  return is_there;
}

}  // namespace

node_address parse_node_url(std::string_view url) {
  std::string lower{url};
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  std::string_view rest = lower;
  while (drop_prefix(rest, " ") || drop_suffix(rest, " ")) {
  }
  drop_suffix(rest, "/");
  drop_suffix(rest, "/v1/ws");

  node_address node{.secure = drop_prefix(rest, "https://") || drop_prefix(rest, "wss://")};
  if (node.secure || drop_prefix(rest, "http://") || drop_prefix(rest, "ws://")) {
    node.port = node.secure ? https_port : http_port;
  }
  const bool bracketed = drop_prefix(rest, "[");
  node.host = rest.substr(0, rest.find(bracketed ? ']' : ':'));
  rest.remove_prefix(node.host.size());
  bool is_good = !bracketed || drop_prefix(rest, "]");
  if (drop_prefix(rest, ":")) {
    const auto [end, failure] = std::from_chars(rest.data(), rest.data() + rest.size(), node.port);
    is_good = is_good && failure == std::errc{};
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  }
  if (!is_good || !rest.empty() || node.port == 0 || node.host.empty() ||
      node.host.find_first_not_of(host_characters) != std::string::npos) {
    throw std::invalid_argument{'"' + std::string{url} +
                                "\" is not a node's address, such as http://127.0.0.1:7400"};
  }
  return node;
}

std::string to_string(const node_address& node) {
  const bool is_v6 = node.host.find(':') != std::string::npos;
  return (is_v6 ? '[' + node.host + ']' : node.host) + ':' + std::to_string(node.port);
}

}  // namespace greenroom::client
