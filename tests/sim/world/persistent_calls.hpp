#pragma once

#include <functional>

#include "tests/sim/world/sim_world.hpp"

namespace greenroom {

/// The calls and plans of a workload, which has finished when there are none.
class persistent_calls {
public:
  /// Gets the reply, and when the try that got it was sent.
  using then = std::function<void(const client_view&, moment asked)>;

  explicit persistent_calls(sim_world& world) : world_{world} {}

  /// Asks any node, and again while the outcome is unknown. With `player`, it has that one's token.
  void ask(const api::operation& operation, const std::string& player, const then& next);
  void later(moment delay, std::function<void()> action);

  [[nodiscard]] std::size_t open() const { return open_; }

private:
  sim_world& world_;
  std::size_t open_ = 0;
};

}  // namespace greenroom
