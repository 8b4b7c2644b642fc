#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "messages/time.hpp"

namespace greenroom {

/// No reply came. The message gives the cause, but not the address.
class http_error : public std::runtime_error {
public:
  http_error(const std::string& cause, bool was_sent) : runtime_error{cause}, sent{was_sent} {}

  /// Whether the server may have got the request.
  bool sent;
};

/// Paths of PEM files. Without `ca`, servers are checked against the system's authorities.
struct tls_files {
  std::string ca;
  std::string certificate;
  std::string key;
};

struct http_call {
  std::string method = "GET";
  std::string url;
  std::string body;                  ///< Sent as JSON, unless `headers` name another type.
  std::vector<std::string> headers;  ///< Each as "Name: value".
  duration timeout = 10s;            ///< For the whole call.
  tls_files tls;
  std::size_t most_reply_bytes = SIZE_MAX;  ///< Headers and body together.
  bool is_sent_once = false;   ///< Even if a connection that was kept open turns out to be dead.
  bool may_use_proxy = false;  ///< The one that the environment names, and never for loopback.
};

struct call_outcome {
  enum class ending : std::uint8_t {
    replied,
    unsent,     ///< The server cannot have got the request.
    lost,       ///< The reply never began, or broke off.
    too_large,  ///< The reply is past `most_reply_bytes`.
    endless,    ///< The reply began, and had not ended in time.
    not_http
  };

  ending is = ending::unsent;
  int status = 0;  ///< Set once the reply has begun.
  std::string body;
  std::string cause;  ///< Unless it replied. Of the URL it names at most the host and the port.
  duration retry_after{};  ///< Zero without that header.
};

struct http_reply {
  int status = 0;
  std::string body;
  duration retry_after{};  ///< Zero without that header.
};

/// Makes blocking HTTP and HTTPS calls, from one thread at a time, and keeps connections open
/// between them. It follows no redirect.
class http_client {
public:
  explicit http_client(tls_files tls = {});

  /// Any status is a reply. Throws `http_error`. The call's `tls` is replaced by this client's.
  http_reply send(http_call call);

private:
  tls_files tls_;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

/// The parts of a URL that hold no credentials.
struct http_url {
  std::string scheme;
  std::string host;    ///< An IPv6 address is in brackets.
  std::string origin;  ///< Scheme, host and port: all that a log may show.
};

/// Nothing, unless it is a URL of `http` or `https`.
[[nodiscard]] std::optional<http_url> parse_http_url(const std::string& url);

/// Percent-encodes text for one segment of a path, or one value of a query.
[[nodiscard]] std::string escape_for_url(std::string_view text);

}  // namespace greenroom
