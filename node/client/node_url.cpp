#include "node/client/node_url.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include "node/system/input_error.hpp"

namespace greenroom {

std::vector<node_url> parse_node_urls(const std::vector<std::string>& urls) {
  std::vector<node_url> nodes;
  for (const std::string& url : urls) {
    const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(url));
    absl::string_view rest = absl::StripSuffix(absl::StripSuffix(lower, "/"), "/v1/ws");
    const bool secure =
        absl::ConsumePrefix(&rest, "https://") || absl::ConsumePrefix(&rest, "wss://");
    const bool has_scheme =
        secure || absl::ConsumePrefix(&rest, "http://") || absl::ConsumePrefix(&rest, "ws://");
    std::string address{rest};
    if (has_scheme && (address.find(':') == std::string::npos || address.ends_with(']'))) {
      address += secure ? ":443" : ":80";
    }
    try {
      nodes.push_back({parse_address(address), secure});
    } catch (const input_error&) {
      throw input_error{
          fmt::format("\"{}\" is not a node's address, such as http://127.0.0.1:7400", url)};
    }
  }
  return nodes;
}

}  // namespace greenroom
