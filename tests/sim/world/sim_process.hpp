#pragma once

#include <memory>

#include "actors/running_node.hpp"
#include "tests/sim/world/agenda.hpp"

namespace greenroom {

/// A node's real actors, in an actor system of their own that runs only when told to, one message
/// at a time, by a clock that the simulation sets. Destroying it is a crash.
class sim_process {
public:
  sim_process(agenda& time, node_setup setup);
  ~sim_process();

  [[nodiscard]] running_node& node() { return *node_; }

  /// When it next has a message or a timer to handle.
  [[nodiscard]] moment next_due();

  /// Fires the timers that are due, and lets one actor, chosen at random, take one message.
  void step();

  void pause_until(moment when) { paused_until_ = std::max(paused_until_, when); }

  /// Its clock leaps forward, and from now on runs at `rate` times the true speed.
  void upset_clock(moment leap, double rate);
  /// By running slow, since the process began.
  [[nodiscard]] moment lost_by_clock() const;

private:
  struct actors;

  [[nodiscard]] moment own_time() const;

  agenda& time_;
  std::unique_ptr<actors> actors_;
  std::unique_ptr<running_node> node_;
  moment paused_until_{};

  moment set_at_;
  moment set_to_;
  double rate_ = 1;
  moment lost_when_set_{};
};

}  // namespace greenroom
