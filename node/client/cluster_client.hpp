#pragma once

#include <deque>
#include <stdexcept>
#include <string>
#include <vector>

#include "node/client/roaming_connection.hpp"

namespace greenroom {

/// No node answers, and the client has given up. The message says what each node did instead.
class cluster_unreachable : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Connections that are spread evenly over a cluster's nodes. One thread uses it.
class cluster_client {
public:
  /// It gives up once a connection's calls have had no answer for `patience`.
  cluster_client(client_plan plan, std::size_t connections, duration patience);

  [[nodiscard]] std::size_t size() const { return connections_.size(); }
  [[nodiscard]] roaming_connection& connection(std::size_t index) { return connections_[index]; }
  /// Each in turn.
  [[nodiscard]] roaming_connection& next_connection();
  [[nodiscard]] std::size_t open_calls() const;

  /// Sends what has been started, waits up to `longest` for news, and calls the handlers. Throws
  /// `cluster_unreachable`.
  void poll(duration longest);

private:
  client_plan plan_;
  duration patience_;
  socket_loop loop_;
  std::deque<roaming_connection> connections_;
  std::size_t turn_ = 0;
};

}  // namespace greenroom
