#include "node/client/cluster_client.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace greenroom {

cluster_client::cluster_client(client_plan plan, std::size_t connections, duration patience)
    : plan_{std::move(plan)}, patience_{patience}, loop_{plan_.ca} {
  for (std::size_t index = 0; index < connections; ++index) {
    connections_.emplace_back(loop_, plan_, index % plan_.nodes.size());
  }
}

roaming_connection& cluster_client::next_connection() {
  return connections_[turn_++ % connections_.size()];
}

std::size_t cluster_client::open_calls() const {
  std::size_t open = 0;
  for (const roaming_connection& each : connections_) open += each.open_calls();
  return open;
}

void cluster_client::poll(duration longest) {
  if (std::ranges::all_of(connections_, &roaming_connection::found_nobody)) {
    throw cluster_unreachable{"cannot connect to " + connections_.front().troubles()};
  }
  const auto now = client_clock::now();
  for (roaming_connection& each : connections_) {
    if (each.stalled_for(now) > patience_) {
      throw cluster_unreachable{
          fmt::format("no answer for {} s from {}", to_seconds(patience_), each.troubles())};
    }
    each.tend(now);
  }
  loop_.run(longest);
}

}  // namespace greenroom
