#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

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
  format_number oldest = oldest_shared_format;
  format_number newest = format_version;
  GREENROOM_FIELDS(oldest, newest)
};

/// One end's part in opening a link, inside TLS. Each end sends one hello, which signs the TLS
/// session with each of its secrets, and two ends that share a secret are linked. Someone in the
/// middle has a different session with each end, so a hello is of no use passed on. The dialler
/// goes first, so a stranger who connects is sent nothing at all.
class link_handshake {
public:
  /// No hello is longer.
  static constexpr std::size_t largest_message = 1024;
  static constexpr std::string_view binding_label = "EXPERIMENTAL greenroom link";

  /// `session` is the stream's `session_binding`.
  link_handshake(link_side side, std::vector<std::string> secrets, std::string session,
                 format_range formats = {});

  [[nodiscard]] std::string hello() const;

  /// Takes the peer's hello, and returns the answer if there is one. Throws `handshake_error`.
  [[nodiscard]] std::optional<std::string> take(std::string_view message);

  [[nodiscard]] bool is_proven() const { return proven_; }

private:
  [[nodiscard]] std::string proof(const std::string& secret, link_side signer,
                                  format_range formats) const;

  link_side side_;
  std::vector<std::string> secrets_;
  std::string session_;
  format_range formats_;
  bool proven_ = false;
};

}  // namespace greenroom
