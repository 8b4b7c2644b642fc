#pragma once

#include "node/net/net_stream.hpp"

#include <boost/beast/websocket/stream.hpp>

namespace greenroom {

/// Without compression, which would cost every connection its window.
using websocket_stream = boost::beast::websocket::stream<net_stream, false>;

// Beast finds these two by their arguments.

inline void beast_close_socket(net_stream& stream) {
  stream.close();
}

template <class Handler>
void async_teardown(boost::beast::role_type role, net_stream& stream, Handler&& handler) {
  stream.stop_sending();
  boost::beast::websocket::async_teardown(role, stream.socket(), std::forward<Handler>(handler));
}

}  // namespace greenroom
