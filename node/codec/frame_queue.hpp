#pragma once

#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "node/codec/encoding.hpp"

namespace greenroom {

struct socket_frame {
  encoding spoken{};
  std::string bytes;
};

/// The messages that wait to leave on one socket. Neighbours in one encoding share a frame, as an
/// array; a message that is alone goes bare.
class frame_queue {
public:
  /// No frame of several messages is packed larger. It is the least that client libraries accept
  /// by default, halved because JSON is longer.
  static constexpr std::size_t shared_frame_bytes = std::size_t{16} << 10;

  /// Takes one message, as msgpack.
  void add(encoding spoken, std::string_view message);

  [[nodiscard]] std::optional<socket_frame> next_frame();
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
  struct group {
    encoding spoken{};
    std::size_t count = 0;
    std::string messages;
  };

  std::list<group> groups_;  // An empty deque would cost every idle socket 600 bytes.
  std::size_t bytes_ = 0;
};

}  // namespace greenroom
