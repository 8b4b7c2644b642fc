#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "node_address.hpp"
#include "reactor.hpp"

namespace greenroom::client {

class tls_trust;

/// Trusts the authority in the file `ca`, or the system's if that is empty. Throws
/// `std::invalid_argument` if the file cannot be read.
[[nodiscard]] std::shared_ptr<tls_trust> trust_in(reactor& driver, const std::string& ca);

/// How a wire ended: with an HTTP reply, or for a cause.
struct wire_end {
  std::string cause;
  unsigned status = 0;  ///< Zero if there was no HTTP reply.
  std::string body;
  std::optional<duration> retry_after;
};

/// One connection to one node. Its handlers are called from `reactor::run`, may destroy it, and are
/// never called after that.
class wire {
public:
  struct plan {
    node_address node;
    std::shared_ptr<tls_trust> trust;  ///< Needed if the node is secure.
    std::string path;
    std::string token;
    std::function<void(const wire_end&)> ended;
    /// With these two it is a WebSocket. Without them it is one GET, and ends with the reply.
    std::function<void(std::string_view frame)> received;
    std::function<void()> writable;
  };

  wire(reactor& driver, plan wanted);
  wire(const wire&) = delete;
  wire& operator=(const wire&) = delete;
  ~wire();

  /// Open, and done with the last frame.
  [[nodiscard]] bool is_writable() const;
  /// Takes the frame, and leaves a spent buffer in its place.
  void send(std::string& frame);

private:
  class stream;
  std::shared_ptr<stream> stream_;
};

}  // namespace greenroom::client
