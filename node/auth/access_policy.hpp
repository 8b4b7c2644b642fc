#pragma once

#include <functional>
#include <optional>
#include <string>

#include "node/auth/credentials.hpp"
#include "node/auth/requester.hpp"
#include "node/codec/http_messages.hpp"

namespace greenroom {

/// Who may make a call. Backends may make those of players and servers, and operators may make all.
enum class open_to : std::uint8_t { players, servers, players_and_servers, backends, operators };

/// Throws `request_error` if a call of this kind is not served on this port.
void check_port(port_kind port, open_to allowed);

/// Who may use /v1. With a secret, that is whoever has a token. Without one the node is on
/// loopback, and every program there is an operator, but no web page of another origin is.
struct access_policy {
  secrets secret;
  std::string own_host;  ///< What the node was told to listen on, which requests may name as Host.
  std::function<wall_time()> clock = wall_now;

  /// Empty if a token is needed and the request has none. Throws `request_error` for a bad token or
  /// a foreign page.
  [[nodiscard]] std::optional<token_claims> identify(const http_request& request) const;

  /// Throws `request_error` for a bad token. Without a secret, any will do.
  [[nodiscard]] token_claims identify(std::string_view token) const;

  /// Throws `request_error` unless the caller's token is still valid, has a role that may make the
  /// call, and came by a port that serves it.
  void authorise(const requester& who, open_to allowed) const;

  /// Throws `request_error` for a page of another origin, unless there is a secret.
  void screen(const http_request& request) const;

  [[nodiscard]] bool needs_tokens() const { return !secret.cluster.empty(); }
};

}  // namespace greenroom
