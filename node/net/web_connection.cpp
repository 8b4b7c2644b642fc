#include "node/net/web_connection.hpp"

#include <fmt/format.h>

#include <boost/asio/dispatch.hpp>

namespace greenroom {

void web_connection::enter() {
  context_.connections.insert(shared_from_this());
  ++context_.counts.connections;
}

void web_connection::leave() {
  if (std::exchange(has_left_, true)) return;
  if (place_.census != nullptr) place_.census->leave(place_.from.address);
  set_held(0);
  --context_.counts.connections;
  context_.connections.erase(shared_from_this());
}

void web_connection::hold(std::size_t bytes) {
  if (!has_left_) set_held(bytes > own_bytes ? bytes : 0);
}

void web_connection::set_held(std::size_t bytes) {
  if (std::exchange(held_, bytes) == bytes) return;
  for (std::shared_ptr<web_connection>& chosen : context_.buffers.hold(*this, bytes)) {
    const tcp_socket::executor_type thread = chosen->thread_;
    // It is moved, since only its own thread may destroy it.
    asio::dispatch(thread, [holder = std::move(chosen)] {
      if (holder->has_left_) return;
      holder->evict(
          {refusal::overloaded,
           fmt::format(
               "this node buffers at most {} bytes for all its connections (--max-buffered)",
               holder->context_.buffers.most_bytes())});
    });
  }
}

}  // namespace greenroom
