#pragma once

#include <string>

#include "actors/ports/clients.hpp"
#include "node/codec/http_messages.hpp"
#include "node/codec/request_error.hpp"
#include "node/views/viewer.hpp"

namespace greenroom {

/// An answer, apart from how it travels.
struct packed_reply {
  unsigned status = 200;
  std::string body;  ///< msgpack
  std::optional<duration> known_wait;

  /// How many seconds to wait before repeating the request, if that could help.
  [[nodiscard]] std::optional<unsigned> retry_after() const;
};

[[nodiscard]] packed_reply reply_with(const client_view& view, bool created = false,
                                      const viewer& reader = {});
[[nodiscard]] packed_reply reply_with(const request_error& error);

/// What /readyz says: the node's health, within an error unless it is ready.
[[nodiscard]] packed_reply readiness_reply(const health_view& health);

/// For a call that a stopping node will not answer otherwise.
[[nodiscard]] packed_reply stopping_reply();

[[nodiscard]] http_response to_http(const packed_reply& reply);

}  // namespace greenroom
