#pragma once

#include <future>
#include <memory>

#include "actors/ports/clients.hpp"
#include "node/api/switchboard.hpp"
#include "node/net/address.hpp"
#include "node/net/web_timeouts.hpp"

namespace greenroom {

struct web_options {
  host_and_port address;  ///< Resolved.
  api_setup api;
  std::size_t most_connections = SIZE_MAX;  ///< Any more get a 503.
  web_timeouts timeouts;
};

/// Serves the API over HTTP and WebSocket, on a thread of its own.
class web_server final : public clients {
public:
  /// Throws if the address cannot be had.
  explicit web_server(const web_options& options);
  ~web_server() override;

  /// With the real port, if 0 was asked for.
  [[nodiscard]] const host_and_port& address() const;

  void start(client_listener& gateway);

  /// Makes a call as the process itself.
  [[nodiscard]] std::future<client_view> ask(api::operation operation);

  /// Closes the port, ends long polls, and closes each connection once it is owed nothing, or after
  /// `patience`. Once it returns the gateway is not called again, and deliveries are dropped.
  void stop(duration patience);

  void deliver(std::vector<delivery> deliveries) override;

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace greenroom
