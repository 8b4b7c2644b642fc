#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "actors/ports/links.hpp"
#include "messages/envelope.hpp"

namespace greenroom {

/// The peer is not one to link with. The message says why, for an operator.
class handshake_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The formats of link frames that a build can speak.
struct format_range {
  std::uint16_t oldest = 1;
  std::uint16_t newest = format_version;
  MSGPACK_DEFINE(oldest, newest)
};

/// One end's part in opening a link. Both ends send a greeting, with their formats and a random
/// challenge. The dialler then signs both greetings with the secret. Only once that is checked does
/// the other end sign them too, so a stranger who connects gets nothing to guess the secret from.
class link_handshake {
public:
  /// No message of the handshake is longer.
  static constexpr std::size_t largest_message = 1024;

  link_handshake(link_side side, std::string secret, format_range formats = {});

  [[nodiscard]] const std::string& greeting() const { return own_greeting_; }

  /// Takes the peer's next message, and returns the answer if there is one. Throws
  /// `handshake_error`.
  [[nodiscard]] std::optional<std::string> take(std::string_view message);

  [[nodiscard]] bool was_greeted() const { return !peer_greeting_.empty(); }
  [[nodiscard]] bool is_proven() const { return proven_; }

private:
  void check_greeting(std::string_view message) const;
  [[nodiscard]] std::string proof_by(link_side signer) const;

  link_side side_;
  std::string secret_;
  format_range formats_;
  std::string own_greeting_;
  std::string peer_greeting_;
  bool proven_ = false;
};

}  // namespace greenroom
