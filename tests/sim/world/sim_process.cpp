#include "tests/sim/world/sim_process.hpp"

#include <utility>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include "actors/local_time.hpp"

namespace greenroom {

struct sim_process::actors {
  caf::actor_system_config config;
  caf::actor_system system{config.set("scheduler.policy", caf::atom("testing"))};
  caf::scheduler::test_coordinator& scheduler =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
};

sim_process::sim_process(agenda& time, node_setup setup)
    : time_{time},
      actors_{std::make_unique<actors>()},
      set_at_{time.now()},
      set_to_{time.between(1min, 1000h)} {
  actors_->scheduler.run();
  actors_->scheduler.clock().current_time = local_time{set_to_};
  node_ = std::make_unique<running_node>(std::move(setup), actors_->system);
}

sim_process::~sim_process() {
  node_->stop();
  actors_->scheduler.run();
  actors_->scheduler.clock().cancel_all();
  node_.reset();
}

moment sim_process::own_time() const {
  return set_to_ + std::chrono::floor<moment>((time_.now() - set_at_) * rate_);
}

moment sim_process::next_due() {
  const moment earliest = std::max(time_.now(), paused_until_);
  if (actors_->scheduler.has_job()) return earliest;
  const auto& timers = actors_->scheduler.clock().schedule();
  if (timers.empty()) return moment::max();
  const auto own_due = std::chrono::ceil<moment>(timers.begin()->first.time_since_epoch());
  return std::max(earliest, set_at_ + std::chrono::ceil<moment>((own_due - set_to_) / rate_) + 1us);
}

void sim_process::step() {
  auto& scheduler = actors_->scheduler;
  scheduler.clock().advance_time(local_time{own_time()} - scheduler.clock().now());
  if (!scheduler.has_job()) return;
  std::swap(scheduler.jobs.front(), scheduler.jobs[time_.below(scheduler.jobs.size())]);
  scheduler.try_run_once();

  // Work takes time now and then, so that the world can change between any two messages.
  if (time_.one_in(16)) pause_until(time_.now() + time_.between(10us, 1ms));
}

void sim_process::upset_clock(moment leap, double rate) {
  lost_when_set_ = lost_by_clock();
  set_to_ = own_time() + leap;
  set_at_ = time_.now();
  rate_ = rate;
}

moment sim_process::lost_by_clock() const {
  return lost_when_set_ + std::max((time_.now() - set_at_) - (own_time() - set_to_), moment{});
}

}  // namespace greenroom
