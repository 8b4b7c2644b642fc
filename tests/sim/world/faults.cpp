#include "tests/sim/world/faults.hpp"

#include <array>

#include <spdlog/spdlog.h>

namespace greenroom {
namespace {

/// Where a fault strikes, and for how long.
struct strike {
  sim_world& world;
  std::size_t victim;
  std::size_t other;
  moment span;

  [[nodiscard]] moment until() const { return world.time.now() + span; }

  void restart_later(std::size_t machine) const {
    world.time.after(world.time.between({}, span), [&w = world, machine] { w.start(machine); });
  }

  template <class Action>
  void on_every_machine(Action action) const {
    for (std::size_t machine = 0; machine < world.size(); ++machine) action(machine);
  }
};

void kill(const strike& at) {
  at.world.crash(at.victim);
  at.restart_later(at.victim);
}

void lose_power(const strike& at) {
  at.world.crash(at.victim, true);
  at.restart_later(at.victim);
}

void kill_all(const strike& at) {
  at.on_every_machine([&](std::size_t machine) {
    if (at.world.is_running(machine)) at.restart_later(machine);
    at.world.crash(machine);
  });
}

void drain_and_restart(const strike& at) {
  sim_clients& node = at.world.clients_of(at.victim);
  node.call(node.connect(), api::drain{}, [](const std::optional<delivery>&) {});
  at.world.time.after(at.span / 2, [at] { at.world.stop(at.victim); });
  at.world.time.after(at.span * 3 / 4, [at] {
    kill({at.world, at.victim, at.other, at.span / 4});
  });
}

void pause(const strike& at) {
  at.world.pause(at.victim, at.span);
}

void block_one_way(const strike& at) {
  at.world.network.block(at.victim, at.other, at.until());
}

void part_two(const strike& at) {
  at.world.network.block(at.victim, at.other, at.until());
  at.world.network.block(at.other, at.victim, at.until());
}

void isolate_from_nodes(const strike& at) {
  at.on_every_machine([&](std::size_t other) { part_two({at.world, at.victim, other, at.span}); });
}

void lose_journal(const strike& at) {
  at.world.weather(at.victim).unreachable_until = at.until();
}

void isolate_wholly(const strike& at) {
  isolate_from_nodes(at);
  lose_journal(at);
}

void slow_links(const strike& at) {
  const moment delay = at.world.time.between(10ms, 1200ms);
  at.on_every_machine([&](std::size_t other) {
    at.world.network.slow_down(at.victim, other, delay, at.until());
    at.world.network.slow_down(other, at.victim, delay / 2, at.until());
  });
}

void cut_links(const strike& at) {
  at.world.network.cut_links_of(at.victim);
}

template <moment journal_weather::*Trouble>
void trouble_journal(const strike& at) {
  at.on_every_machine(
      [&](std::size_t machine) { at.world.weather(machine).*Trouble = at.until(); });
}

void upset_clock(const strike& at) {
  constexpr std::array rates{0.5, 0.9, 1.1, 2.0};
  agenda& time = at.world.time;
  at.world.upset_clock(at.victim, time.one_in(2) ? time.between(1s, 24h) : moment{},
                       rates.at(time.below(rates.size())));
  time.after(at.span, [at] { at.world.upset_clock(at.victim, {}, 1); });
}

void spoil_commits(const strike& at) {
  at.world.network.spoil_commits(at.until());
}

void lose_history(const strike& at) {
  at.world.archive.down_until = at.until();
}

struct fault {
  const char* name;
  void (*inject)(const strike&);
};

constexpr std::array all_faults{
    fault{"a node is killed", kill},
    fault{"a machine loses power", lose_power},
    fault{"every node is killed", kill_all},
    fault{"a node drains and restarts", drain_and_restart},
    fault{"a node is paused", pause},
    fault{"a route is blocked one way", block_one_way},
    fault{"two nodes are parted", part_two},
    fault{"a node reaches no other", isolate_from_nodes},
    fault{"a node reaches nothing", isolate_wholly},
    fault{"a node's links are slow", slow_links},
    fault{"a node's links are cut", cut_links},
    fault{"a node loses the journal", lose_journal},
    fault{"the journal is down", trouble_journal<&journal_weather::unreachable_until>},
    fault{"journal calls time out", trouble_journal<&journal_weather::flaky_until>},
    fault{"the journal is slow", trouble_journal<&journal_weather::slow_until>},
    fault{"history is down", lose_history},
    fault{"a clock goes wrong", upset_clock},
    fault{"reservations fall through", spoil_commits},
};

}  // namespace

void restart_gracefully(sim_world& world, std::size_t machine) {
  if (world.is_running(machine))
    drain_and_restart({world, machine, machine, world.time.between(20ms, 1s)});
}

void inject_fault(sim_world& world) {
  agenda& time = world.time;
  const fault& chosen = all_faults.at(time.below(all_faults.size()));
  const std::size_t victim = time.below(founding_machines);
  const std::size_t other = (victim + 1 + time.below(founding_machines - 1)) % founding_machines;
  const moment span = time.between(20ms, longest_fault);
  spdlog::info("Fault: {} (n{}, n{}, {} ms)", chosen.name, victim, other, span / 1ms);
  chosen.inject({world, victim, other, span});
}

}  // namespace greenroom
