#include "tests/sim/world/persistent_calls.hpp"

namespace greenroom {

void persistent_calls::ask(const api::operation& operation, const std::string& player,
                           const then& next) {
  constexpr moment gives_up = 6s;
  sim_clients& node = world_.clients_of(world_.time.below(world_.size()));
  const client_id connection = node.connect();
  world_.time.after(gives_up, [&node, connection] { node.disconnect(connection); });
  ++open_;
  const auto replied = [=, this, &node,
                        asked = world_.time.now()](const std::optional<delivery>& reply) {
    node.disconnect(connection);
    const auto* error = reply ? std::get_if<error_view>(&reply->view) : nullptr;
    if (!reply || (error != nullptr && error->why == refusal::unavailable)) {
      later(world_.time.between(20ms, 300ms), [=, this] { ask(operation, player, next); });
    } else {
      next(reply->view, asked);
    }
    --open_;
  };
  node.call(connection, operation, replied, player);
}

void persistent_calls::later(moment delay, std::function<void()> action) {
  ++open_;
  world_.time.after(delay, [this, action = std::move(action)] {
    action();
    --open_;
  });
}

}  // namespace greenroom
