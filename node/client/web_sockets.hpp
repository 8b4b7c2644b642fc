#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "messages/time.hpp"
#include "node/client/node_url.hpp"

namespace greenroom {

/// Drives any number of client WebSockets, on the thread that calls `run`.
class socket_loop {
public:
  /// `ca` is the file of whoever signed the nodes' certificates. Empty trusts the system's.
  explicit socket_loop(std::string ca);
  ~socket_loop();

  /// Handles all that has happened, first waiting up to `longest` if nothing has.
  void run(duration longest);

private:
  friend class client_socket;
  struct context;
  std::unique_ptr<context> context_;
};

/// One connection to a node's /v1/ws. Its handlers are called from `socket_loop::run`, may destroy
/// it, and are never called after that.
class client_socket {
public:
  struct handlers {
    std::function<void()> opened;
    std::function<void(std::string_view frame)> received;
    std::function<void(const std::string& cause)> closed;
  };

  /// `token` may be empty. The loop has to outlive the socket. Throws `input_error` if the
  /// node needs `ca`, and that cannot be read.
  client_socket(socket_loop& loop, const node_url& node, const std::string& token, handlers on);
  client_socket(const client_socket&) = delete;
  client_socket& operator=(const client_socket&) = delete;
  ~client_socket();

  /// Open, and done with the last frame.
  [[nodiscard]] bool can_send() const;
  void send(std::string frame);

private:
  class stream;
  std::shared_ptr<stream> stream_;
};

}  // namespace greenroom
