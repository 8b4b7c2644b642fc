#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "actors/ports/clients.hpp"
#include "node/api/call_arguments.hpp"
#include "node/api/confinement.hpp"
#include "node/auth/access_policy.hpp"

namespace greenroom {

/// One thing that a client can ask for, as an HTTP route and as a socket's `op`: all that the
/// server has to be told of it.
struct operation_spec {
  using reader = api::operation (*)(const call_arguments&);

  /// For the studio's own services only.
  consteval operation_spec(std::string_view name, std::string_view verb, std::string_view route,
                           reader reads, call_priority rank, open_to roles)
      : operation_spec{name, verb, route, reads, rank, roles, nullptr} {
    if (roles != open_to::backends && roles != open_to::operators) throw "it needs a confinement";
  }
  consteval operation_spec(std::string_view name, std::string_view verb, std::string_view route,
                           reader reads, call_priority rank, open_to roles, confinement confines)
      : op{name},
        method{verb},
        path{route},
        read{reads},
        priority{rank},
        allowed{roles},
        confine{confines} {}

  std::string_view op;
  std::string_view method;  ///< Empty, like the path, if it is for sockets only.
  std::string_view path;    ///< One segment may be `{id}`, and a later one `{player}`.
  reader read;              ///< Throws `request_error`.
  call_priority priority;
  open_to allowed;
  confinement confine;
};

[[nodiscard]] std::span<const operation_spec> all_operations();

/// Whether the answer may be held back for long.
[[nodiscard]] bool is_long_poll(const api::operation& operation);

}  // namespace greenroom
