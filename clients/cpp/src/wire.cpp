#include "wire.hpp"

#include <charconv>
#include <stdexcept>

#include "byte_stream.hpp"

#include <openssl/x509v3.h>
#include <boost/asio/connect.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace greenroom::client {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using asio::ip::tcp;
using boost::system::error_code;

/// Beast masks a frame through a buffer, and makes a system call each time that is full.
constexpr std::size_t masking_bytes = 16384;

}  // namespace

class tls_trust {
public:
  asio::ssl::context context{asio::ssl::context::tls_client};
};

std::shared_ptr<tls_trust> trust_in(reactor& driver, const std::string& ca) {
  std::shared_ptr<tls_trust>& known = driver.asio().trusted[ca];
  if (known) return known;
  const auto made = std::make_shared<tls_trust>();
  SSL_CTX_set_min_proto_version(made->context.native_handle(), TLS1_2_VERSION);
  made->context.set_verify_mode(asio::ssl::verify_peer);
  error_code failure;
  ca.empty() ? made->context.set_default_verify_paths(failure)
             : made->context.load_verify_file(ca, failure);
  if (failure) throw std::invalid_argument{"cannot read a certificate in PEM from " + ca};
  return known = made;
}

class wire::stream : public std::enable_shared_from_this<stream> {
  /// A completion handler that goes on with `next`, unless the step failed or nobody listens.
  template <class Next>
  auto then(Next next) {
    return [self = shared_from_this(), next](const error_code& failure, const auto&... result) {
      if (self->abandoned_) return;
      failure ? self->end(failure) : next(result...);
    };
  }

public:
  stream(asio::io_context& io, plan wanted)
      : plan_{std::move(wanted)}, resolver_{io}, websocket_{io} {}

  void open() {
    error_code is_name;
    const asio::ip::address address = asio::ip::make_address(plan_.node.host, is_name);
    if (!is_name) return connect({{address, plan_.node.port}});
    // Asio looks names up on a thread of its own.
    resolver_.async_resolve(plan_.node.host, std::to_string(plan_.node.port),
                            tcp::resolver::numeric_service, then([this](const auto& found) {
                              connect({found.begin(), found.end()});
                            }));
  }

  [[nodiscard]] bool is_writable() const { return writable_; }

  void send(std::string& frame) {
    writable_ = false;
    leaving_.swap(frame);
    websocket_.async_write(asio::buffer(leaving_), then([this](std::size_t) { offer_room(); }));
  }

  void abandon() {
    abandoned_ = true;
    beast_close_socket(bytes());
  }

private:
  byte_stream& bytes() { return websocket_.next_layer(); }

  void connect(const std::vector<tcp::endpoint>& found) {
    asio::async_connect(bytes().socket, found, then([this](const auto&) { secure(); }));
  }

  void secure() {
    error_code ignored;
    bytes().socket.set_option(tcp::no_delay{true}, ignored);
    if (!plan_.node.secure) return ask();
    SSL* tls = bytes().tls.emplace(bytes().socket, plan_.trust->context).native_handle();
    const char* host = plan_.node.host.c_str();
    const bool checks_name =
        X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host) == 1 ||
        (SSL_set1_host(tls, host) == 1 && SSL_set_tlsext_host_name(tls, host) == 1);
    if (!checks_name) return end(asio::error::invalid_argument);
    bytes().tls->async_handshake(asio::ssl::stream_base::client, then([this] { ask(); }));
  }

  void ask() { plan_.received ? upgrade() : get(); }

  void get() {
    request_ = {http::verb::get, plan_.path, 11};
    request_.set(http::field::host, to_string(plan_.node));
    http::async_write(bytes(), request_, then([this](std::size_t) {
                        http::async_read(bytes(), arriving_, response_,
                                         then([this](std::size_t) { end({}); }));
                      }));
  }

  void upgrade() {
    websocket_.set_option(websocket::stream_base::decorator{[this](websocket::request_type& asked) {
      if (!plan_.token.empty()) asked.set(http::field::authorization, "Bearer " + plan_.token);
    }});
    websocket_.binary(true);
    websocket_.auto_fragment(false);
    websocket_.write_buffer_bytes(masking_bytes);
    websocket_.async_handshake(response_, to_string(plan_.node), plan_.path, then([this] {
                                 read();
                                 offer_room();
                               }));
  }

  void offer_room() {
    writable_ = true;
    plan_.writable();
  }

  void read() {
    websocket_.async_read(
        arriving_, then([this](std::size_t size) {
          plan_.received({static_cast<const char*>(arriving_.data().data()), size});
          arriving_.clear();
          if (!abandoned_) read();
        }));
  }

  void end(const error_code& failure) {
    abandon();
    if (failure && failure != websocket::error::upgrade_declined) {
      return plan_.ended({failure.message()});
    }
    wire_end replied{"HTTP " + std::to_string(response_.result_int()), response_.result_int(),
                     response_.body()};
    const auto wait = response_[http::field::retry_after];
    unsigned seconds = 0;
    if (std::from_chars(wait.data(), wait.data() + wait.size(), seconds).ec == std::errc{}) {
      replied.retry_after = std::chrono::seconds{seconds};
    }
    plan_.ended(replied);
  }

  plan plan_;
  tcp::resolver resolver_;
  websocket::stream<byte_stream, false> websocket_;
  websocket::request_type request_;
  websocket::response_type response_;
  boost::beast::flat_buffer arriving_;
  std::string leaving_;
  bool writable_ = false;
  bool abandoned_ = false;
};

wire::wire(reactor& driver, plan wanted)
    : stream_{std::make_shared<stream>(driver.asio().io, std::move(wanted))} {
  stream_->open();
}

wire::~wire() {
  stream_->abandon();
}

bool wire::is_writable() const {
  return stream_->is_writable();
}

void wire::send(std::string& frame) {
  stream_->send(frame);
}

}  // namespace greenroom::client
