#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/sim/world/visitors.hpp"

namespace greenroom {

/// Circles of friends. One opens a private hall; the others come, go and come back by its code,
/// while whoever is master starts rounds and removes members.
class circles {
public:
  circles(sim_world& world, history& seen, visitors& guests)
      : world_{world}, seen_{seen}, guests_{guests} {}

  void open();
  [[nodiscard]] bool all_have_left() const { return busy_ == 0; }

private:
  [[nodiscard]] ticket_request ticket_for(const std::string& player);
  void gather(const seen_hall& hall, const std::vector<std::string>& friends);
  void act_as_master(const seen_hall& hall);

  /// Asks any node, and again while the outcome is unknown. A hall in the reply goes to `next`.
  void ask(const std::string& hall, const api::operation& operation,
           const std::function<void(const seen_hall&)>& next = {});
  void later(moment delay, std::function<void()> action);

  sim_world& world_;
  history& seen_;
  visitors& guests_;
  std::size_t last_ticket_ = 0;
  std::size_t busy_ = 0;
};

}  // namespace greenroom
