#pragma once

#include <cstdint>
#include <string>

#include "messages/link_frames.hpp"

namespace greenroom {

/// One connection between two nodes, at one of its ends. Never reused, and never zero.
enum class link_id : std::uint64_t {};

/// Who opened a link, from this node's side.
enum class link_side : std::uint8_t { dialled, accepted };

enum class link_end : std::uint8_t {
  lost,     ///< Closed by the peer, timed out, unproven, or too far behind.
  refused,  ///< The peer's machine answered that nothing listens there.
};

/// Hears what happens on links. Any thread may call it; one link's calls come in order.
class link_listener {
public:
  virtual ~link_listener() = default;
  virtual void received(link_side side, link_id link, link_frame frame) = 0;
  /// The last call for a link. It may or may not follow this node's own `close`.
  virtual void closed(link_side side, link_id link, link_end how) = 0;
};

/// Ordered, authenticated connections to other nodes. What arrives is a prefix of what was sent.
/// No call blocks, and any thread may make one.
class links {
public:
  virtual ~links() = default;

  /// Frames can be sent at once. A dial that does not succeed within a second is `closed`.
  [[nodiscard]] virtual link_id dial(const std::string& address) = 0;

  /// Does nothing on a closed link. Buffers are bounded: a peer that does not read loses its link.
  virtual void send(link_id link, const link_frame& frame) = 0;

  /// Frames that have not left yet may be lost.
  virtual void close(link_id link) = 0;
};

}  // namespace greenroom
