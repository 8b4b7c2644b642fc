#pragma once

#include <functional>
#include <memory>
#include <string>

#include "node/system/http_client.hpp"

namespace greenroom {

/// Makes many HTTP and HTTPS calls at once, on one thread, and keeps connections open between them.
/// Each is a POST, which is sent at most once and goes by the proxy that the environment names.
class call_pool {
public:
  call_pool();
  ~call_pool();

  /// Any thread may call this. Both functions run on the pool's thread, so the caller does not pay
  /// for making the request.
  void start(duration timeout, std::function<http_call()> make,
             std::function<void(call_outcome)> finish);

  /// Drops the open calls. Once it returns, no `finish` runs.
  void stop();

private:
  class worker;
  std::unique_ptr<worker> worker_;
};

}  // namespace greenroom
