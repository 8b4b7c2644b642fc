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
};

struct http_reply {
  int status = 0;
  std::string body;
  duration retry_after{};  ///< Zero without that header.
};

/// Makes blocking HTTP and HTTPS calls, from one thread at a time, and keeps connections open
/// between them. It uses no proxy and follows no redirect.
class http_client {
public:
  explicit http_client(tls_files tls = {});

  /// Any status is a reply. Throws `http_error`.
  http_reply send(const http_call& call);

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
