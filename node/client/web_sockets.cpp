#include "node/client/web_sockets.hpp"

#include <optional>
#include <utility>

#include <fmt/format.h>

#include "node/net/websocket_stream.hpp"

#include <boost/asio/connect.hpp>
#include <boost/beast/core/flat_buffer.hpp>

namespace greenroom {

struct socket_loop::context {
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> waits{io.get_executor()};
  std::string ca;
  std::optional<tls_context> tls;  ///< Made when first needed: the system's list is slow to read.
};

socket_loop::socket_loop(std::string ca) : context_{std::make_unique<context>()} {
  context_->ca = std::move(ca);
}

socket_loop::~socket_loop() = default;

void socket_loop::run(duration longest) {
  if (context_->io.poll() == 0 && context_->io.run_one_for(longest) > 0) context_->io.poll();
}

class client_socket::stream : public std::enable_shared_from_this<stream> {
  /// A completion handler that goes on with `next`, unless the step failed or nobody listens.
  template <class Next>
  auto then(Next next) {
    return [self = shared_from_this(), next](const net_error& error, const auto&... result) {
      if (self->abandoned_) return;
      error ? self->fail(error) : next(result...);
    };
  }

public:
  stream(asio::io_context& io, std::optional<tls_context> tls, handlers on)
      : resolver_{io}, websocket_{tcp_socket{io}}, tls_{std::move(tls)}, on_{std::move(on)} {}

  void open(const host_and_port& node, const std::string& token) {
    node_ = node;
    if (!token.empty()) {
      websocket_.set_option(boost::beast::websocket::stream_base::decorator(
          [token](boost::beast::websocket::request_type& upgrade) {
            upgrade.set(boost::beast::http::field::authorization, "Bearer " + token);
          }));
    }
    websocket_.binary(true);
    websocket_.auto_fragment(false);
    websocket_.read_message_max(0);
    resolver_.async_resolve(node.host, std::to_string(node.port),
                            then([this](const auto& found) { connect(found); }));
  }

  [[nodiscard]] bool can_send() const { return can_send_; }

  void send(std::string frame) {
    can_send_ = false;
    leaving_ = std::move(frame);
    websocket_.async_write(asio::buffer(leaving_), then([this](std::size_t) { can_send_ = true; }));
  }

  void abandon() {
    abandoned_ = true;
    websocket_.next_layer().close();
  }

private:
  void connect(const tcp::resolver::results_type& found) {
    asio::async_connect(websocket_.next_layer().socket(), found,
                        then([this](const auto&) { secure(); }));
  }

  void secure() {
    net_error ignored;
    websocket_.next_layer().socket().set_option(tcp::no_delay{true}, ignored);
    if (!tls_) return upgrade();
    websocket_.next_layer().secure(tls_->dial(node_.host), then([this] { upgrade(); }));
  }

  void upgrade() {
    websocket_.async_handshake(welcome_, to_string(node_), "/v1/ws", then([this] {
                                 can_send_ = true;
                                 read();
                                 on_.opened();
                               }));
  }

  void read() {
    websocket_.async_read(arriving_, then([this](std::size_t size) {
                            on_.received({static_cast<const char*>(arriving_.data().data()), size});
                            arriving_.clear();
                            if (!abandoned_) read();
                          }));
  }

  void fail(const net_error& error) {
    abandon();
    on_.closed(error == boost::beast::websocket::error::upgrade_declined
                   ? fmt::format("HTTP {} {}", welcome_.result_int(), welcome_.body())
                   : error.message());
  }

  tcp::resolver resolver_;
  websocket_stream websocket_;
  std::optional<tls_context> tls_;
  handlers on_;
  host_and_port node_;
  boost::beast::websocket::response_type welcome_;
  boost::beast::flat_buffer arriving_;
  std::string leaving_;
  bool can_send_ = false;
  bool abandoned_ = false;
};

client_socket::client_socket(socket_loop& loop, const node_url& node, const std::string& token,
                             handlers on) {
  socket_loop::context& shared = *loop.context_;
  if (node.secure && !shared.tls) shared.tls = tls_context::for_client(shared.ca);
  stream_ =
      std::make_shared<stream>(shared.io, node.secure ? shared.tls : std::nullopt, std::move(on));
  stream_->open(node.address, token);
}

client_socket::~client_socket() {
  stream_->abandon();
}

bool client_socket::can_send() const {
  return stream_->can_send();
}

void client_socket::send(std::string frame) {
  stream_->send(std::move(frame));
}

}  // namespace greenroom
