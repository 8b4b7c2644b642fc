#include <optional>

#include "node/api/limits.hpp"
#include "node/api/socket_session.hpp"
#include "node/net/web_connection.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace greenroom {
namespace {

namespace websocket = boost::beast::websocket;

class socket_connection final : public web_connection {
public:
  socket_connection(web_context& context, tcp_socket socket, requester caller)
      : web_connection{context},
        stream_{std::move(socket)},
        session_{context.board, std::move(caller), [this] { write_soon(); }} {}

  void start(const std::string& upgrade) {
    enter();
    hear();
    stream_.read_message_max(limits::body_bytes);
    stream_.auto_fragment(false);
    stream_.control_callback([this](auto, auto) { hear(); });
    stream_.set_option(websocket::stream_base::decorator{[](websocket::response_type& response) {
      response.set(boost::beast::http::field::server, "greenroom");
    }});

    // Beast reads a request that it is given from a buffer smaller than our limit on headers.
    boost::beast::http::request_parser<boost::beast::http::empty_body> parser;
    parser.header_limit(limits::header_bytes);
    net_error error;
    parser.put(asio::buffer(upgrade), error);
    if (error) return drop();
    writing_ = true;
    stream_.async_accept(parser.get(), guarded([this](net_error refused) {
                           if (refused) return drop();
                           read();
                           wrote();
                         }));
  }

  void check(steady_time now) override {
    if (now - heard_ > context_.timeouts.silence || now > close_by_) return drop();
    if (session_.has_lapsed()) return close({websocket::policy_error, "no valid token"});
    if (now - heard_ > context_.timeouts.ping && !pinged_ && !pinging_ && !farewell_) {
      pinged_ = pinging_ = true;
      stream_.async_ping({}, guarded([this](net_error) { pinging_ = false; }));
    }
  }

  void wind_down() override {
    session_.wind_down();
    write_soon();
  }

  void drop() override {
    net_error ignored;
    stream_.next_layer().close(ignored);
    leave();
  }

private:
  void hear() {
    heard_ = std::chrono::steady_clock::now();
    pinged_ = false;
  }

  /// A client that is not read is not heard either, so a backlog that lasts counts as silence.
  void read() {
    paused_ = session_.is_backed_up();
    if (paused_) return;
    stream_.async_read(input_, guarded([this](net_error error, std::size_t size) {
                         if (error) return drop();
                         hear();
                         if (!farewell_) {
                           session_.handle({static_cast<const char*>(input_.data().data()), size},
                                           stream_.got_text() ? encoding::json : encoding::msgpack);
                         }
                         input_.clear();
                         if (input_.capacity() > kept_bytes) input_.shrink_to_fit();
                         read();
                       }));
  }

  /// Waits for the rest of the messages at hand, so that they can share a frame.
  void write_soon() {
    if (std::exchange(write_posted_, true)) return;
    asio::post(stream_.get_executor(), guarded([this] {
                 write_posted_ = false;
                 write();
               }));
  }

  void write() {
    if (session_.has_overflowed()) return drop();
    if (writing_) return;
    if (farewell_) {
      writing_ = true;
      return stream_.async_close(*farewell_, guarded([this](net_error) { drop(); }));
    }
    output_ = session_.next_frame();
    if (output_) {
      writing_ = true;
      stream_.text(output_->spoken == encoding::json);
      stream_.async_write(asio::buffer(output_->bytes),
                          guarded([this](net_error error, std::size_t) {
                            // A read that is open fails too, once it has told the client why.
                            if (!error) return wrote();
                            if (paused_) drop();
                          }));
    } else if (const auto& why = session_.dismissal()) {
      close({websocket::try_again_later, why->substr(0, websocket::reason_string::max_size_n)});
    } else if (context_.stopping && !session_.owes_replies()) {
      close({websocket::going_away, "this node is stopping"});
    }
  }

  void wrote() {
    writing_ = false;
    write();
    if (paused_) read();
  }

  void close(const websocket::close_reason& why) {
    if (farewell_) return;
    farewell_ = why;
    close_by_ = std::chrono::steady_clock::now() + context_.timeouts.closing;
    write();
  }

  static constexpr std::size_t kept_bytes = 16 * limits::kibibyte;

  websocket::stream<tcp_socket, false> stream_;
  socket_session session_;
  boost::beast::flat_buffer input_;
  std::optional<socket_frame> output_;
  std::optional<websocket::close_reason> farewell_;
  steady_time heard_;
  steady_time close_by_ = steady_time::max();
  bool paused_ = false;
  bool writing_ = false;
  bool write_posted_ = false;
  bool pinged_ = false;  ///< Since the client was last heard.
  bool pinging_ = false;
};

}  // namespace

void serve_socket(web_context& context, tcp_socket socket, const std::string& upgrade,
                  requester caller) {
  std::make_shared<socket_connection>(context, std::move(socket), std::move(caller))
      ->start(upgrade);
}

}  // namespace greenroom
