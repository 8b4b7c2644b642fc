#include "node/net/net_stream.hpp"

#include <cerrno>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "core/invariant.hpp"

#include <boost/asio/ssl/error.hpp>

namespace greenroom {
namespace {

class certificate_errors final : public boost::system::error_category {
public:
  [[nodiscard]] const char* name() const noexcept override { return "certificate"; }
  [[nodiscard]] std::string message(int code) const override {
    return std::string{"its certificate is not trusted: "} + X509_verify_cert_error_string(code);
  }
};

net_error tls_failure(SSL* session, int kind) {
  static const certificate_errors certificates;
  if (kind == SSL_ERROR_SYSCALL && errno != 0) return {errno, boost::system::system_category()};
  const unsigned long code = kind == SSL_ERROR_SSL ? ERR_get_error() : 0;
  if (code == 0) return asio::error::eof;
  if (ERR_GET_REASON(code) == SSL_R_CERTIFICATE_VERIFY_FAILED) {
    return {static_cast<int>(SSL_get_verify_result(session)), certificates};
  }
  return {static_cast<int>(code), asio::error::get_ssl_category()};
}

}  // namespace

/// Repeats a call to OpenSSL whenever the socket is ready, until it succeeds or fails for good.
template <class Step>
void net_stream::persist(Step step, std::unique_ptr<any_handler> handler) {
  const auto finish = [&](net_error error, std::size_t size) {
    asio::post(get_executor(), [error, size, held = std::move(handler)] { (*held)(error, size); });
  };
  // The descriptor that OpenSSL remembers may be another connection's by now.
  if (!socket_.is_open()) return finish(asio::error::operation_aborted, 0);

  ERR_clear_error();
  errno = 0;
  std::size_t size = 0;
  const int result = step(tls_.get(), size);
  if (result == 1) return finish({}, size);
  const int kind = SSL_get_error(tls_.get(), result);
  if (kind != SSL_ERROR_WANT_READ && kind != SSL_ERROR_WANT_WRITE) {
    return finish(tls_failure(tls_.get(), kind), 0);
  }
  persist_once_ready(kind == SSL_ERROR_WANT_READ ? tcp_socket::wait_read : tcp_socket::wait_write,
                     std::move(step), std::move(handler));
}

template <class Step>
void net_stream::persist_once_ready(tcp_socket::wait_type awaited, Step step,
                                    std::unique_ptr<any_handler> handler) {
  socket_.async_wait(
      awaited, [this, again = std::move(step), held = std::move(handler)](net_error error) mutable {
        if (error) return (*held)(error, 0);
        persist(std::move(again), std::move(held));
      });
}

void net_stream::secure(tls_session session, std::function<void(net_error)> done) {
  net_error ignored;
  socket_.non_blocking(true, ignored);
  tls_ = std::move(session);
  SSL_set_fd(tls_.get(), socket_.native_handle());
  SSL_set_mode(tls_.get(), SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  persist([](SSL* tls, std::size_t&) { return SSL_do_handshake(tls); },
          erased([this, done = std::move(done)](net_error error, std::size_t) {
            if (error) tls_.reset();
            done(error);
          }));
}

bool net_stream::was_plain_http(net_error error) {
  return error.category() == asio::error::get_ssl_category() &&
         ERR_GET_REASON(error.value()) == SSL_R_HTTP_REQUEST;
}

std::string net_stream::session_binding(std::string_view label) const {
  std::string binding(SHA256_DIGEST_LENGTH, '\0');
  const int exported =
      SSL_export_keying_material(tls_.get(), reinterpret_cast<unsigned char*>(binding.data()),
                                 binding.size(), label.data(), label.size(), nullptr, 0, 0);
  invariant(exported == 1, "a finished TLS handshake has keys");
  return binding;
}

void net_stream::read_securely(asio::mutable_buffer into, std::unique_ptr<any_handler> handler) {
  const auto step = [into](SSL* tls, std::size_t& size) {
    return into.size() == 0 ? 1 : SSL_read_ex(tls, into.data(), into.size(), &size);
  };
  // A read nearly always follows one that took all there was, so to try at once would be in vain.
  if (into.size() > 0 && socket_.is_open() && SSL_has_pending(tls_.get()) == 0)
    return persist_once_ready(tcp_socket::wait_read, step, std::move(handler));
  persist(step, std::move(handler));
}

void net_stream::write_securely(std::string bytes, std::unique_ptr<any_handler> handler) {
  persist(
      [bytes = std::move(bytes)](SSL* tls, std::size_t& size) {
        return bytes.empty() ? 1 : SSL_write_ex(tls, bytes.data(), bytes.size(), &size);
      },
      std::move(handler));
}

bool net_stream::write_now(std::string_view bytes) {
  net_error error;
  socket_.non_blocking(true, error);
  if (error) return false;
  if (!tls_) return socket_.write_some(asio::buffer(bytes), error) == bytes.size();
  std::size_t size = 0;
  return SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &size) == 1;
}

void net_stream::stop_sending() {
  if (tls_ && socket_.is_open()) SSL_shutdown(tls_.get());
  net_error ignored;
  socket_.shutdown(tcp::socket::shutdown_send, ignored);
}

void net_stream::close() {
  net_error ignored;
  socket_.close(ignored);
}

void net_stream::reset() {
  net_error ignored;
  socket_.set_option(asio::socket_base::linger{true, 0}, ignored);
  close();
}

}  // namespace greenroom
