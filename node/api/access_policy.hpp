#pragma once

#include <functional>
#include <optional>
#include <string>

#include "node/api/credentials.hpp"
#include "node/api/http_messages.hpp"

namespace greenroom {

/// Who may use /v1. With a secret, that is whoever has a token. Without one the node is on
/// loopback, and every program there is an operator, but no web page of another origin is.
struct access_policy {
  std::string secret;
  std::string own_host;  ///< What the node was told to listen on, which requests may name as Host.
  std::function<wall_time()> clock = wall_now;

  /// Empty if a token is needed and the request has none. Throws `request_error` for a bad token or
  /// a foreign page.
  [[nodiscard]] std::optional<token_claims> identify(const http_request& request) const;

  /// Throws `request_error` for a bad token. Without a secret, any will do.
  [[nodiscard]] token_claims identify(std::string_view token) const;

  /// Throws `request_error` unless the caller is known, still valid, and has the role or more.
  void authorise(const std::optional<token_claims>& caller, client_role needed) const;
};

}  // namespace greenroom
