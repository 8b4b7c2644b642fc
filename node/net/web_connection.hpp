#pragma once

// What the web server and its two kinds of connection know of each other. Beast stays in those two
// connections' files, because it is slow to compile.

#include <memory>

#include <absl/container/flat_hash_set.h>

#include "node/api/switchboard.hpp"
#include "node/net/asio.hpp"
#include "node/net/web_timeouts.hpp"

namespace greenroom {

class web_connection;

/// What all connections share. Only the server's thread uses it.
struct web_context {
  switchboard board;
  web_timeouts timeouts;
  absl::flat_hash_set<std::shared_ptr<web_connection>> connections;
  bool stopping = false;
};

/// Lives from `start` until `drop`, and then until its last handler has run.
class web_connection : public std::enable_shared_from_this<web_connection> {
public:
  virtual ~web_connection() = default;

  /// Looks at the timeouts. One timer serves all connections, so that a request sets none.
  virtual void check(steady_time now) = 0;

  /// Closes as soon as the client is owed nothing. `stopping` is set by now.
  virtual void wind_down() = 0;

  /// Closes at once.
  virtual void drop() = 0;

protected:
  explicit web_connection(web_context& context) : context_{context} {}

  void enter() { context_.connections.insert(shared_from_this()); }

  void leave() {
    has_left_ = true;
    context_.connections.erase(shared_from_this());
  }

  /// A completion handler that keeps this alive, and does nothing after `leave`.
  template <class Handler>
  auto guarded(Handler handler) {
    return [self = shared_from_this(), handler](const auto&... results) {
      if (!self->has_left_) handler(results...);
    };
  }

  web_context& context_;

private:
  bool has_left_ = false;
};

void serve_http(web_context& context, tcp_socket socket);

/// Sends a response if that can be done without waiting, and closes.
void turn_away(tcp_socket socket, const http_response& response);

/// Takes over a connection whose request for an upgrade, given whole, has been allowed.
void serve_socket(web_context& context, tcp_socket socket, const std::string& upgrade,
                  requester caller);

}  // namespace greenroom
