#pragma once

#include <functional>
#include <string>
#include <thread>

#include "node/net/address.hpp"
#include "node/net/asio.hpp"

namespace greenroom {

/// A listening socket, and the one thread that serves it and all its connections.
class port_thread {
public:
  /// Takes a resolved address, and throws if it cannot be had. Connections queue until `start`.
  explicit port_thread(const host_and_port& address);
  port_thread(const port_thread&) = delete;
  port_thread& operator=(const port_thread&) = delete;
  ~port_thread() { join(); }

  [[nodiscard]] asio::io_context& context() { return context_; }
  /// With the real port, if 0 was asked for.
  [[nodiscard]] const host_and_port& address() const { return address_; }

  /// `accepted` runs on the thread. An exception that escapes there ends the process.
  void start(std::function<void(tcp_socket)> accepted);

  /// From now on, connections are refused. Call it on the thread, or after `join`.
  void stop_listening();

  /// Ends the thread. Work that was posted and has not run never will.
  void join();

private:
  void accept_next();

  asio::io_context context_{1};
  asio::basic_socket_acceptor<tcp, asio::io_context::executor_type> acceptor_;
  asio::steady_timer pause_{context_};
  host_and_port address_;
  std::function<void(tcp_socket)> accepted_;
  std::thread thread_;
};

}  // namespace greenroom
