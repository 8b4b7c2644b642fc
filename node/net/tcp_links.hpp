#pragma once

#include <memory>
#include <string>
#include <vector>

#include "actors/ports/links.hpp"
#include "node/net/address.hpp"

namespace greenroom {

/// Links over TLS, on a thread of their own so that clients cannot delay them. Each message is a
/// 32-bit big-endian length and that much msgpack. Frames wait for `link_handshake`, and the
/// listener never hears of an accepted link that fails it.
class tcp_links final : public links {
public:
  /// Past this much unsent, or in one frame, a link is lost.
  static constexpr std::size_t buffer_limit = std::size_t{64} << 20;
  /// Past this many callers who have yet to prove themselves, one of them is hung up on.
  static constexpr std::size_t most_unproven = 64;

  /// Takes a resolved address, and throws if it cannot be had. A peer must have one of `secrets`,
  /// and a link that is not proven within `handshake_patience` is lost.
  tcp_links(const host_and_port& address, std::vector<std::string> secrets,
            duration handshake_patience = 1s);
  ~tcp_links() override;

  /// With the real port, if 0 was asked for.
  [[nodiscard]] const host_and_port& address() const;

  /// How many callers have connected, and left or been sent away without a proof.
  [[nodiscard]] std::uint64_t strangers() const;

  /// Calls that were made before this take effect now.
  void start(link_listener& listener);

  /// Closes the port and then every link, so that a peer's redial is refused. Once it returns the
  /// listener is not called again, and calls do nothing.
  void stop();

  [[nodiscard]] link_id dial(const std::string& address) override;
  void send(link_id link, const link_frame& frame) override;
  void close(link_id link) override;

private:
  class connection;
  struct hub;
  std::unique_ptr<hub> hub_;
};

}  // namespace greenroom
