#pragma once

#include "tests/sim/world/persistent_calls.hpp"
#include "tests/sim/world/visitors.hpp"

namespace greenroom {

/// Circles of friends. One opens a private hall; the others come, go and come back by its code, and
/// change their idols, teams and ready marks. Whoever is master starts rounds, changes the
/// settings, locks the hall, hands it over, and removes and bars members.
class circles {
public:
  circles(sim_world& world, history& seen, visitors& guests)
      : chance_{world.time}, calls_{world}, seen_{seen}, guests_{guests} {}

  void open();
  /// The player, who sits in this hall of either kind, asks for other idols.
  void change_idols(const seen_hall& hall, const std::string& player);

  [[nodiscard]] bool all_have_left() const { return calls_.open() == 0; }

private:
  [[nodiscard]] ticket_request ticket_for(const std::string& player);
  void gather(const seen_hall& hall, const std::vector<std::string>& friends);
  void act_as_members(const seen_hall& hall);
  void act_as_master(const seen_hall& hall);
  /// A hall in the reply goes to `next`.
  void ask(const std::string& hall, const api::operation& operation,
           const std::function<void(const seen_hall&)>& next = {});

  agenda& chance_;
  persistent_calls calls_;
  history& seen_;
  visitors& guests_;
  std::size_t last_ticket_ = 0;
};

}  // namespace greenroom
