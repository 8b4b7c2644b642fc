#pragma once

#include <optional>

#include "asio_state.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/websocket/teardown.hpp>

namespace greenroom::client {

/// TCP, with or without TLS, as one type, so that Beast is compiled once for both.
class byte_stream {
public:
  /// Naming the executor saves an indirect call in every operation.
  using executor_type = boost::asio::io_context::executor_type;
  using socket_type = boost::asio::basic_stream_socket<boost::asio::ip::tcp, executor_type>;

  explicit byte_stream(boost::asio::io_context& io) : socket{io} {}

  executor_type get_executor() { return socket.get_executor(); }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& done) {
    if (tls) return tls->async_read_some(buffers, std::forward<Handler>(done));
    socket.async_read_some(buffers, std::forward<Handler>(done));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& done) {
    if (tls) return tls->async_write_some(buffers, std::forward<Handler>(done));
    socket.async_write_some(buffers, std::forward<Handler>(done));
  }

  socket_type socket;
  std::optional<boost::asio::ssl::stream<socket_type&>> tls;
};

// Beast finds these two by their arguments.

inline void beast_close_socket(byte_stream& stream) {
  boost::system::error_code ignored;
  stream.socket.close(ignored);
}

template <class Handler>
void async_teardown(boost::beast::role_type role, byte_stream& stream, Handler&& done) {
  boost::beast::websocket::async_teardown(role, stream.socket, std::forward<Handler>(done));
}

}  // namespace greenroom::client
