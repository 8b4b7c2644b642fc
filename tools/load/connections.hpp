#pragma once

// What the program's own users of the C++ client have in common.

#include <stdexcept>
#include <vector>

#include <greenroom/client.hpp>

#include "messages/ticket.hpp"

namespace greenroom {

/// No node answers, and the client has given up. The message says what each node did instead.
class cluster_unreachable : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws `cluster_unreachable` if that is the error.
void require_reachable(const client::error& error);

/// Connections that are spread evenly over the nodes. It returns once each has been answered, and
/// from then on they ride out an outage. Throws `cluster_unreachable` or `input_error`.
[[nodiscard]] std::vector<client::connection> open_connections(client::loop& loop,
                                                               client::options options,
                                                               std::size_t count);

/// Puts a request into the client's form, in memory that `copy` may hold already.
void copy_request(const ticket_request& request, client::ticket_request& copy);

}  // namespace greenroom
