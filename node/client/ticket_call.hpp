#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "node/client/told_ticket.hpp"

namespace greenroom {

using client_clock = std::chrono::steady_clock;

/// What a node answered. A 503 or a 429 is retried instead, unless the call does not insist.
struct call_answer {
  unsigned status = 0;
  std::optional<told_ticket> ticket;  ///< Empty for a refusal, which has the next three.
  std::string error;
  std::string message;
  std::string ticket_in_the_way;
  bool was_shed = false;  ///< Refused for the node's load or the caller's rate, and not for itself.
  client_clock::time_point asked;  ///< Before the first try.
  client_clock::time_point last_tried;
  unsigned tries = 0;  ///< All but the last had an unknown outcome.
};

/// A request about one ticket, which can be sent any number of times.
struct ticket_call {
  using handler = std::function<void(const call_answer&)>;

  /// Both of these make the connection follow the ticket until it ends. The request needs an id.
  [[nodiscard]] static ticket_call create(const ticket_request& request, handler answered);
  [[nodiscard]] static ticket_call follow(std::string_view id, handler answered);

  [[nodiscard]] static ticket_call cancel(std::string_view id, handler answered);
  [[nodiscard]] static ticket_call read(std::string_view id, handler answered);

  std::string_view op;
  std::string body;  ///< msgpack.
  bool follows = false;
  handler answered;
  bool insists = true;  ///< Otherwise, being shed at the first try is its answer.
};

}  // namespace greenroom
