#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/sim/world/agenda.hpp"
#include "tests/sim/world/sim_allocator.hpp"
#include "tests/sim/world/sim_clients.hpp"
#include "tests/sim/world/sim_history.hpp"
#include "tests/sim/world/sim_journal.hpp"
#include "tests/sim/world/sim_network.hpp"
#include "tests/sim/world/sim_process.hpp"

namespace greenroom {

/// Numbered machines that run real nodes, with a simulated network, journal and clock. The same
/// seed and the same calls give the same run. The nodes log only if SPDLOG_LEVEL says so.
class sim_world {
public:
  sim_world(std::uint64_t seed, std::size_t machines);
  ~sim_world();

  agenda time;
  sim_network network{time};
  memory_journal store;
  written_history archive;
  sim_allocator servers{time};

  // What a node starts with.
  load_rules rules;
  snapshot_policy snapshots;
  double ticket_rate = 0;
  bool has_history = false;
  duration raise_format_after = format_policy{}.raise_after;

  /// Why nodes have stopped of their own accord. Each has crashed since.
  std::vector<std::string> failures;
  /// Whether such a node is started again, as a service manager would. One that has only missed an
  /// upgrade is then given the next release, and is not among the failures.
  bool supervised = false;

  /// These do nothing on a machine that is already in that state.
  void start(std::size_t machine);
  void crash(std::size_t machine, bool machine_is_dead = false);

  /// From its next start on, the machine runs a pretended next release, which knows one more
  /// format.
  void install_next_release(std::size_t machine);

  /// As SIGTERM ends a node that has drained: the last one takes a snapshot, and then it is gone.
  void stop(std::size_t machine);

  void pause(std::size_t machine, moment span);
  void upset_clock(std::size_t machine, moment leap, double rate);
  /// From now on the machine's date is that far ahead.
  void upset_calendar(std::size_t machine, duration error);

  [[nodiscard]] std::size_t size() const { return machines_.size(); }
  [[nodiscard]] bool is_running(std::size_t machine) const;
  /// Whether its node has run without a pause since then.
  [[nodiscard]] bool has_run_since(std::size_t machine, moment since) const;
  /// What its node's clock has lost by running slow.
  [[nodiscard]] moment lost_by_clock(std::size_t machine) const;
  [[nodiscard]] journal_weather& weather(std::size_t machine);

  /// Of its present process, or of its last. They outlive the process.
  [[nodiscard]] sim_clients& clients_of(std::size_t machine);

  /// False if `limit` passed first.
  bool run_until(const std::function<bool()>& is_done, moment limit);
  void run_for(moment span);

private:
  /// One process's ports. Plans on the agenda refer to them, so they stay until the world ends.
  struct ports {
    ports(sim_world& world, std::size_t machine);
    sim_network::socket peers;
    sim_clients callers;
    sim_journal_worker appender;
    sim_journal_worker reader;
    sim_journal_worker archiver;
    sim_history_worker history_writing;
    sim_history_worker history_reading;
  };

  struct machine_state {
    journal_weather weather;
    ports* wiring = nullptr;
    std::unique_ptr<sim_process> process;
    moment runs_from{};
    duration calendar_error{};
    format_number newest_format = format_version;
  };

  void step(moment limit);
  [[nodiscard]] calendar_time date_at(std::size_t machine) const;

  std::deque<ports> ports_;
  std::vector<machine_state> machines_;
};

}  // namespace greenroom
