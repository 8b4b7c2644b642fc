#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>

#include "node/api/http_session.hpp"
#include "node/codec/limits.hpp"
#include "node/net/http_date.hpp"
#include "node/net/web_connection.hpp"
#include "node/views/replies.hpp"

#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

namespace greenroom {
namespace {

namespace http = boost::beast::http;
using request_message = http::request<http::string_body>;

/// OpenSSL makes room for a ClientHello as soon as its length is declared, up to 128 KiB, and a
/// third on top.
constexpr std::size_t tls_handshake_bytes = 192 * limits::kibibyte;
/// What Beast keeps for a header besides its text.
constexpr std::size_t bytes_a_header = 80;

std::string_view standard_view(boost::beast::string_view text) {
  return {text.data(), text.size()};
}

/// What a port answers even when it is full: what health checks and operators ask, and a browser's
/// preflight, without which the page could not read why its request is refused.
bool is_vital(const request_message& message) {
  constexpr std::array<std::string_view, 6> paths{"/healthz",    "/readyz",   "/metrics",
                                                  "/v1/cluster", "/v1/drain", "/v1/rules"};
  const request_target target{standard_view(message.target())};
  return message.method() == http::verb::options ||
         std::ranges::find(paths, target.path()) != paths.end();
}

http_request parts_of(const request_message& message) {
  std::string forwarded_for;
  for (auto [each, end] = message.equal_range("X-Forwarded-For"); each != end; ++each) {
    if (!forwarded_for.empty()) forwarded_for += ',';
    forwarded_for += standard_view(each->value());
  }
  const std::string_view authority = request_target{standard_view(message.target())}.authority();
  return {.method = standard_view(message.method_string()),
          .target = standard_view(message.target()),
          .body = message.body(),
          .host = authority.empty() ? standard_view(message[http::field::host]) : authority,
          .origin = standard_view(message[http::field::origin]),
          .fetch_site = standard_view(message["Sec-Fetch-Site"]),
          .authorization = standard_view(message[http::field::authorization]),
          .forwarded_for = std::move(forwarded_for)};
}

std::string head_of(const http_response& response, bool keep_alive) {
  return fmt::format(
      "HTTP/1.1 {} {}\r\nDate: {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n"
      "Cache-Control: no-store\r\nConnection: {}\r\n{}\r\n",
      response.status, standard_view(http::obsolete_reason(http::int_to_status(response.status))),
      http_date(), response.content_type, response.body.size(), keep_alive ? "keep-alive" : "close",
      response.headers);
}

request_error explain_parse_error(net_error error) {
  if (error == http::error::body_limit) {
    return {errors::too_large, fmt::format("a body may have at most {} bytes", limits::body_bytes)};
  }
  if (error == http::error::header_limit) {
    return {errors::too_large,
            fmt::format("the headers may have at most {} bytes", limits::header_bytes)};
  }
  return {errors::invalid_request, "malformed HTTP: " + error.message()};
}

/// Feeds Beast's parser by hand, so that a read stays open while a request waits for its answer.
/// That read is how a long poll learns that its client has vanished.
class http_connection final : public web_connection {
public:
  http_connection(web_context& context, connection_place place, tcp_socket socket,
                  std::optional<error_view> refused)
      : web_connection{context, place, socket.get_executor()},
        stream_{std::move(socket)},
        session_{context.hub, place.from,
                 [this](const http_response& response) { respond(response); }},
        refused_{std::move(refused)} {}

  void start(const tls_context* tls) {
    enter();
    if (tls == nullptr) return await_request();
    begin(phase::securing, context_.timeouts.handshake);
    // OpenSSL's buffers are not spent on a client who has yet to say a word.
    stream_.socket().async_wait(tcp_socket::wait_read,
                                guarded([this, shown = *tls](net_error) { secure(shown); }));
  }

  void check(steady_time now) override {
    if (now < deadline_) return;
    if (refused_) return evict(*refused_);
    if (phase_ == phase::idle || phase_ == phase::closing) return drop();
    ++context_.counts.too_slow;
    if (phase_ == phase::reading) {
      return refuse({errors::too_slow, fmt::format("a request must arrive whole within {} seconds",
                                                   to_seconds(context_.timeouts.transfer))});
    }
    stream_.reset();
    leave();
  }

  void wind_down() override {
    if (phase_ != phase::idle && phase_ != phase::securing) return session_.wind_down();
    // Whoever has just connected is about to ask, and a proxy would turn a hang-up into a 502.
    deadline_ = std::min(deadline_, opened_ + context_.timeouts.closing);
    if (has_answered_ || deadline_ <= std::chrono::steady_clock::now()) drop();
  }

  void drop() override {
    stream_.close();
    leave();
  }

  void evict(const error_view& why) override {
    if (phase_ == phase::writing) stream_.reset();
    if (phase_ == phase::idle || phase_ == phase::reading) {
      const http_response refusal = session_.early_refusal(reply_with(refused_.value_or(why)));
      if (stream_.write_now(head_of(refusal, false) + refusal.body)) stream_.stop_sending();
    }
    drop();
  }

private:
  enum class phase : std::uint8_t { securing, idle, reading, answering, writing, closing };

  void begin(phase next, std::optional<duration> patience) {
    phase_ = next;
    if (refused_ && patience) patience = context_.timeouts.spare;
    deadline_ = patience ? std::chrono::steady_clock::now() + *patience : steady_time::max();
  }

  void secure(const tls_context& tls) {
    stream_.secure(
        tls.accept(), guarded([this](net_error error) {
          if (!error) return await_request();
          // A load balancer's check connects and leaves.
          if (error != asio::error::eof) ++context_.counts.failed_handshakes;
          if (!net_stream::was_plain_http(error)) return drop();
          refuse({errors::invalid_request, "this port speaks TLS: use https:// or wss://"});
        }));
    hold(tls_handshake_bytes);
  }

  void await_request() {
    begin(phase::idle, context_.stopping ? context_.timeouts.closing : context_.timeouts.idle);
    parser_.emplace();
    parser_->header_limit(limits::header_bytes);
    parser_->body_limit(limits::body_bytes);
    wants_body_ = true;
    proceed();
  }

  /// Frees the request, which a long poll would otherwise keep for minutes.
  void forget_request() {
    parser_.reset();
    before_trailers_.reset();
    head_.clear();
    if (head_.capacity() > chunk_.size()) head_.shrink_to_fit();
    if (input_.capacity() > chunk_.size()) input_.shrink_to_fit();
  }

  void count_buffers() {
    std::size_t bytes = input_.capacity() + head_.capacity() + output_.capacity();
    if (phase_ == phase::reading) {
      const request_message& partial = parser_->get();
      const auto headers = static_cast<std::size_t>(std::distance(partial.begin(), partial.end()));
      bytes += (head_.size() + bytes_a_header * headers) * (before_trailers_ ? 2 : 1) +
               partial.body().capacity();
    }
    hold(bytes);
  }

  /// Does what the bytes at hand allow, and asks for more.
  void proceed() {
    if (phase_ == phase::idle && !input_.empty()) begin(phase::reading, context_.timeouts.transfer);
    if (phase_ == phase::reading) parse();
    if (phase_ == phase::closing) input_.clear();
    if (phase_ > phase::reading) forget_request();
    count_buffers();
    if (has_left()) return;

    // A client may close its half and still wait for an answer, but not for a long poll's.
    const bool owed = phase_ == phase::writing || phase_ == phase::answering;
    if (hung_up_ && (!owed || session_.is_polling())) return drop();
    if (!hung_up_ && !reading_ && input_.size() <= limits::header_bytes) read();
  }

  void read() {
    reading_ = true;
    stream_.async_read_some(asio::buffer(chunk_),
                            guarded([this](net_error error, std::size_t size) {
                              reading_ = false;
                              hung_up_ = error == asio::error::eof;
                              if (error && !hung_up_) return drop();
                              input_.append(chunk_.data(), size);
                              proceed();
                            }));
  }

  void parse() {
    while (!parser_->is_done()) {
      if (input_.empty() || has_left()) return;
      const bool in_head = !parser_->is_header_done();
      net_error error;
      const std::size_t used = parser_->put(asio::buffer(input_), error);
      if (in_head) head_.append(input_, 0, used);
      input_.erase(0, used);

      // Beast's limit covers neither a head that comes in pieces nor the lines between chunks.
      const bool stuck = error == http::error::need_more;
      if (head_.size() + (stuck ? input_.size() : 0) > limits::header_bytes) {
        return refuse(explain_parse_error(http::error::header_limit));
      }
      if (stuck) return;
      if (error) return refuse(explain_parse_error(error));
      if (!in_head || !parser_->is_header_done()) continue;
      wants_body_ = parser_->get().method() != http::verb::head;
      if (refused_ && !is_vital(parser_->get())) {
        return respond(session_.early_refusal(reply_with(*refused_)));
      }
      if (parser_->chunked()) before_trailers_ = parser_->get().base();
      if (!parser_->is_done()) invite_body();
    }
    // Beast files trailers among the headers. A proxy passes them on unchecked, so they are
    // ignored.
    if (before_trailers_) parser_->get().base() = *std::exchange(before_trailers_, std::nullopt);
    dispatch(parser_->get());
  }

  void invite_body() {
    if (!boost::beast::iequals(parser_->get()[http::field::expect], "100-continue")) return;
    // If this does not fit in the kernel's buffer, the client is not reading its answers.
    if (!stream_.write_now("HTTP/1.1 100 Continue\r\nDate: " + http_date() + "\r\n\r\n")) drop();
  }

  void dispatch(const request_message& message) {
    begin(phase::answering, std::nullopt);
    keep_alive_ = message.keep_alive() && !refused_;
    const http_request request = parts_of(message);
    if (boost::beast::websocket::is_upgrade(message) &&
        request_target{request.target}.path() == socket_path) {
      return upgrade(request);
    }
    session_.handle(request);
    if (context_.stopping) session_.wind_down();
  }

  void upgrade(const http_request& request) {
    if (context_.stopping) return respond(session_.early_refusal(stopping_reply()));
    try {
      requester caller = session_.admit_socket(request);
      if (reading_ || !input_.empty()) {
        throw request_error{errors::invalid_request, "an upgrade must wait for its answer"};
      }
      const connection_place place = std::exchange(place_, {});
      leave();
      serve_socket(context_, place, std::move(stream_), head_, std::move(caller));
    } catch (const request_error& error) {
      refuse(error);
    }
  }

  /// For a request after which the next cannot be found.
  void refuse(const request_error& error) {
    keep_alive_ = false;
    respond(session_.early_refusal(reply_with(error)));
  }

  void respond(const http_response& response) {
    begin(phase::writing, context_.timeouts.transfer);
    has_answered_ = true;
    // So a proxy has no connection left in its pool by the time that the port closes.
    if (context_.stopping || context_.gate.has_begun()) keep_alive_ = false;
    output_ = head_of(response, keep_alive_);
    if (wants_body_) output_ += response.body;
    asio::async_write(stream_, asio::buffer(output_), guarded([this](net_error error, std::size_t) {
                        output_.clear();
                        if (output_.capacity() > chunk_.size()) output_.shrink_to_fit();
                        if (error) return drop();
                        keep_alive_ && !context_.stopping ? await_request() : linger();
                      }));
    count_buffers();
  }

  /// Closing with bytes unread would reset the connection, and could cost the client its answer.
  void linger() {
    begin(phase::closing, context_.timeouts.closing);
    stream_.stop_sending();
    proceed();
  }

  net_stream stream_;
  http_session session_;
  std::optional<error_view> refused_;
  phase phase_ = phase::idle;
  steady_time opened_ = std::chrono::steady_clock::now();
  steady_time deadline_;
  std::array<char, 4 * limits::kibibyte> chunk_{};
  std::string input_;
  std::string head_;  ///< As it came, in case it asks for an upgrade.
  std::optional<http::request_parser<http::string_body>> parser_;
  std::optional<http::request_header<>> before_trailers_;
  std::string output_;
  bool reading_ = false;
  bool hung_up_ = false;
  bool has_answered_ = false;
  bool keep_alive_ = false;
  bool wants_body_ = true;
};

}  // namespace

std::shared_ptr<web_connection> serve_http(web_context& context, connection_place place,
                                           tcp_socket socket, const tls_context* tls,
                                           std::optional<error_view> refused) {
  const auto connection =
      std::make_shared<http_connection>(context, place, std::move(socket), std::move(refused));
  connection->start(tls);
  return connection;
}

}  // namespace greenroom
