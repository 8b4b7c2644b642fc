#pragma once

#include "tests/promises/history.hpp"
#include "tests/sim/world/persistent_calls.hpp"

namespace greenroom {

/// An operator who pauses and closes queues and opens them again, bans players, sets and lifts
/// cooldowns, ends the oldest tickets, and asks why they wait.
class night_shift {
public:
  night_shift(sim_world& world, studio_history& seen) : world_{world}, calls_{world}, seen_{seen} {}

  void plan_acts(moment within);
  [[nodiscard]] bool has_gone_home() const { return calls_.open() == 0; }

private:
  void stop_a_queue();
  void open(const std::string& mode, int times);
  void pick_on_the_oldest();
  void look_around();
  void note(const explain_view& explained);
  void ban(const std::string& player, const std::string& mode);
  /// Once it is acknowledged, the feed has to have `event` about `subject`, unless that is empty.
  void act(moment delay, const command& asked, const std::string& event = {},
           const std::string& subject = {});

  sim_world& world_;
  persistent_calls calls_;
  studio_history& seen_;
};

}  // namespace greenroom
