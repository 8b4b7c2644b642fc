#include "node/net/address.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "node/net/asio.hpp"
#include "node/system/input_error.hpp"

#include <boost/asio/ip/host_name.hpp>

namespace greenroom {

host_and_port parse_address(std::string_view text) {
  const std::size_t colon = std::min(text.rfind(':'), text.size());
  std::string_view host = text.substr(0, colon);
  const std::string_view port = text.substr(std::min(colon + 1, text.size()));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  host_and_port address{.host = std::string{host}};
  const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
  if (host.empty() || host.find_first_of(bracketed ? "/ " : "/ :") != std::string_view::npos ||
      error != std::errc{} || end != port.end()) {
    throw input_error{
        fmt::format("\"{}\" is not HOST:PORT, such as 127.0.0.1:7400 or [::1]:7400", text)};
  }
  return address;
}

std::string to_string(const host_and_port& address) {
  return address.host.find(':') == std::string::npos
             ? fmt::format("{}:{}", address.host, address.port)
             : fmt::format("[{}]:{}", address.host, address.port);
}

host_and_port resolve(const host_and_port& address) {
  asio::io_context context;
  net_error error;
  const auto found = tcp::resolver{context}.resolve(address.host, "0", {}, error);
  if (error) throw input_error{fmt::format("cannot find {}: {}", address.host, error.message())};
  const auto v4 = std::find_if(found.begin(), found.end(), [](const auto& entry) {
    return entry.endpoint().address().is_v4();
  });
  return {(v4 == found.end() ? found.begin() : v4)->endpoint().address().to_string(), address.port};
}

bool is_loopback(const host_and_port& address) {
  return asio::ip::make_address(address.host).is_loopback();
}

bool is_wildcard(const host_and_port& address) {
  return asio::ip::make_address(address.host).is_unspecified();
}

std::string this_host_name() {
  return asio::ip::host_name();
}

}  // namespace greenroom
