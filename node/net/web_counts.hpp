#pragma once

#include <atomic>
#include <cstdint>

namespace greenroom {

/// What a web server counts, for any thread to read.
struct web_counts {
  using count = std::atomic<std::uint64_t>;

  // As they are now.
  count connections = 0;
  count sockets = 0;              ///< Those of them that are WebSockets.
  count buffered_bytes = 0;       ///< Against `web_options::most_buffered`.
  count certificate_expires = 0;  ///< In Unix time.

  // Connections since the start.
  count beyond_limit = 0;
  count too_slow = 0;  ///< Dropped for sending or reading too slowly, or for silence.
  count evicted = 0;   ///< Dropped because all together held too much.
  count failed_handshakes = 0;
};

}  // namespace greenroom
