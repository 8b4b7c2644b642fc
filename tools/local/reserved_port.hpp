#pragma once

#include <cstdint>
#include <string>

namespace greenroom {

/// A free port on loopback, which the kernel hands to nobody else while this lives. A server that
/// sets SO_REUSEADDR can listen on it, again and again; in between, connections are refused.
class reserved_port {
public:
  reserved_port();
  reserved_port(const reserved_port&) = delete;
  reserved_port& operator=(const reserved_port&) = delete;
  ~reserved_port();

  [[nodiscard]] std::uint16_t number() const { return number_; }
  /// As HOST:PORT.
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(number_); }

private:
  int socket_;
  std::uint16_t number_ = 0;
};

}  // namespace greenroom
