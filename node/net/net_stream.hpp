#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "node/net/asio.hpp"
#include "node/net/tls_context.hpp"

namespace greenroom {

/// A TCP connection, plain or with TLS. It is one type for both, so that Beast is compiled once.
/// OpenSSL works on the socket itself: Asio's own TLS stream would keep 68 KiB of buffers for every
/// connection, however idle.
///
/// It may have one read and one write open. Their handlers must keep it alive and in its place.
class net_stream {
public:
  using executor_type = tcp_socket::executor_type;

  explicit net_stream(tcp_socket socket) : socket_{std::move(socket)} {}

  [[nodiscard]] executor_type get_executor() { return socket_.get_executor(); }
  [[nodiscard]] tcp_socket& socket() { return socket_; }

  /// Begins TLS on the connected socket. Nothing else may be open until `done` has been called.
  /// After a failure the stream is plain again.
  void secure(tls_session session, std::function<void(net_error)> done);

  /// Whether `secure` failed because the peer began with a plain HTTP request.
  [[nodiscard]] static bool was_plain_http(net_error error);

  /// Bytes that only the two ends of this TLS session know, and that differ in every other.
  [[nodiscard]] std::string session_binding(std::string_view label) const;

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) return socket_.async_read_some(buffers, std::forward<Handler>(handler));
    asio::mutable_buffer first;
    for (auto each = asio::buffer_sequence_begin(buffers);
         each != asio::buffer_sequence_end(buffers) && first.size() == 0; ++each) {
      first = *each;
    }
    read_securely(first, erased(std::forward<Handler>(handler)));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) return socket_.async_write_some(buffers, std::forward<Handler>(handler));
    // Joined, so that a frame's head and its payload leave in one record and one system call.
    std::string joined(std::min(asio::buffer_size(buffers), most_joined), '\0');
    asio::buffer_copy(asio::buffer(joined), buffers);
    write_securely(std::move(joined), erased(std::forward<Handler>(handler)));
  }

  /// Sends a few bytes if that needs no waiting. After a false, the stream is only good to close.
  bool write_now(std::string_view bytes);

  /// Tells the peer that nothing more will come.
  void stop_sending();

  void close();
  /// Closes, and has the kernel discard what is unsent, where it would go on trying for minutes.
  void reset();

private:
  static constexpr std::size_t most_joined = std::size_t{64} << 10;

  struct any_handler {
    virtual ~any_handler() = default;
    virtual void operator()(net_error error, std::size_t size) = 0;
  };

  template <class Handler>
  static std::unique_ptr<any_handler> erased(Handler handler) {
    struct holder final : any_handler {
      explicit holder(Handler&& given) : held{std::move(given)} {}
      void operator()(net_error error, std::size_t size) override { held(error, size); }
      Handler held;
    };
    return std::make_unique<holder>(std::move(handler));
  }

  void read_securely(asio::mutable_buffer into, std::unique_ptr<any_handler> handler);
  void write_securely(std::string bytes, std::unique_ptr<any_handler> handler);
  template <class Step>
  void persist(Step step, std::unique_ptr<any_handler> handler);
  template <class Step>
  void persist_once_ready(tcp_socket::wait_type awaited, Step step,
                          std::unique_ptr<any_handler> handler);

  tcp_socket socket_;
  tls_session tls_{nullptr, nullptr};
};

}  // namespace greenroom
