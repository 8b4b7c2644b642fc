#pragma once

// What the web server and its two kinds of connection know of each other. Beast stays in those two
// connections' files, because it is slow to compile.

#include <memory>

#include <absl/container/flat_hash_set.h>

#include "node/api/session_hub.hpp"
#include "node/net/buffer_budget.hpp"
#include "node/net/connection_census.hpp"
#include "node/net/drain_gate.hpp"
#include "node/net/net_stream.hpp"
#include "node/net/web_counts.hpp"
#include "node/net/web_timeouts.hpp"

namespace greenroom {

class web_connection;

/// What the connections of one thread share. Only that thread uses it.
struct web_context {
  session_hub hub;
  web_timeouts timeouts;
  web_counts& counts;  ///< The whole node's, like the next two.
  buffer_budget& buffers;
  const drain_gate& gate;
  absl::flat_hash_set<std::shared_ptr<web_connection>> connections;
  bool stopping = false;
};

/// Where a connection came from, and the census that counts it, unless it is beyond the limits.
struct connection_place {
  connection_facts from;
  connection_census* census = nullptr;
};

/// Lives from `enter` until `leave`, and then until its last handler has run.
class web_connection : public std::enable_shared_from_this<web_connection> {
public:
  /// Buffers up to this size are part of what any connection costs, and are not counted.
  static constexpr std::size_t own_bytes = std::size_t{16} << 10;

  virtual ~web_connection() = default;

  /// Looks at the timeouts. One timer serves all connections, so that a request sets none.
  virtual void check(steady_time now) = 0;

  /// Closes as soon as the client is owed nothing. `stopping` is set by now.
  virtual void wind_down() = 0;

  /// Closes at once.
  virtual void drop() = 0;

  /// Closes at once to make room for others, and says why if that needs no waiting.
  virtual void evict(const error_view& why) = 0;

  [[nodiscard]] bool has_left() const { return has_left_; }

protected:
  web_connection(web_context& context, connection_place place, tcp_socket::executor_type thread)
      : context_{context}, place_{place}, thread_{std::move(thread)} {}

  void enter();
  void leave();

  /// Says how much this has in its buffers. If all connections together then hold too much, those
  /// that have held the most for the longest are evicted, and this may be one of them.
  void hold(std::size_t bytes);
  /// What it holds is moving, so it counts as held from now.
  void made_progress(steady_time now) {
    if (held_ > 0) context_.buffers.note_progress(*this, now);
  }

  /// A completion handler that keeps this alive, and does nothing after `leave`.
  template <class Handler>
  auto guarded(Handler handler) {
    return [self = shared_from_this(), handler](const auto&... results) {
      if (!self->has_left_) handler(results...);
    };
  }

  web_context& context_;
  connection_place place_;

private:
  void set_held(std::size_t bytes);

  tcp_socket::executor_type thread_;
  std::size_t held_ = 0;
  bool has_left_ = false;
};

/// `tls` is null on a plain port. With `refused`, the connection is beyond the limits: it gets
/// one answer, which is that refusal unless it asks what a health check or an operator does.
std::shared_ptr<web_connection> serve_http(web_context& context, connection_place place,
                                           tcp_socket socket, const tls_context* tls,
                                           std::optional<error_view> refused);

/// Takes over a connection whose request for an upgrade, given whole, has been allowed.
void serve_socket(web_context& context, connection_place place, net_stream stream,
                  const std::string& upgrade, requester caller);

}  // namespace greenroom
