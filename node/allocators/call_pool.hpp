#pragma once

#include <functional>
#include <memory>
#include <string>

#include "node/system/http_client.hpp"

namespace greenroom {

/// A POST of JSON.
struct pooled_call {
  std::string url;
  std::string body;
  std::vector<std::string> headers;  ///< Each as "Name: value".
  tls_files tls;
  std::size_t most_reply_bytes = 0;  ///< Headers and body together.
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
};

/// Makes many HTTP and HTTPS calls at once, on one thread, and keeps connections open between them.
/// It sends each request at most once, follows no redirect, and uses the proxy that the environment
/// names, except for loopback.
class call_pool {
public:
  call_pool();
  ~call_pool();

  /// Any thread may call this. Both functions run on the pool's thread, so the caller does not pay
  /// for making the request.
  void start(duration timeout, std::function<pooled_call()> make,
             std::function<void(call_outcome)> finish);

  /// Drops the open calls. Once it returns, no `finish` runs.
  void stop();

private:
  class worker;
  std::unique_ptr<worker> worker_;
};

}  // namespace greenroom
