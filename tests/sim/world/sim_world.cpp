#include "tests/sim/world/sim_world.hpp"

#include <algorithm>

#include <spdlog/cfg/env.h>
#include <spdlog/spdlog.h>

namespace greenroom {

sim_world::ports::ports(sim_world& world, std::size_t machine)
    : peers{world.network, machine},
      callers{world.time},
      appender{world.time, world.store, world.weather(machine)},
      reader{world.time, world.store, world.weather(machine)},
      archiver{world.time, world.store, world.weather(machine)},
      history_writing{world.time, world.archive, world.weather(machine)},
      history_reading{world.time, world.archive, world.weather(machine)} {}

sim_world::sim_world(std::uint64_t seed, std::size_t machines) : time{seed}, machines_(machines) {
  spdlog::set_level(spdlog::level::off);
  spdlog::cfg::load_env_levels();
  for (std::size_t machine = 0; machine < machines; ++machine) {
    machines_[machine].wiring = &ports_.emplace_back(*this, machine);
  }
}

sim_world::~sim_world() {
  for (std::size_t machine = 0; machine < size(); ++machine) crash(machine);
}

void sim_world::start(std::size_t machine) {
  if (is_running(machine)) return;
  ports& wiring = ports_.emplace_back(*this, machine);
  const auto fail = [this, machine,
                     known = machines_.at(machine).newest_format](const std::string& reason) {
    const std::string too_new =
        fmt::format("has format {}, from a newer Greenroom", format_version + 1);
    if (supervised && known == format_version && reason.find(too_new) != std::string::npos) {
      install_next_release(machine);
    } else {
      failures.push_back(reason);
    }
    time.after({}, [this, machine] { crash(machine); });
    if (supervised) time.after(1s, [this, machine] { start(machine); });
  };
  machine_state& host = machines_.at(machine);
  host.wiring = &wiring;
  host.runs_from = time.now();
  host.process = std::make_unique<sim_process>(
      time, node_setup{.name = "n" + std::to_string(machine),
                       .address = std::to_string(machine),
                       .seed = time.random(),
                       .rules = rules,
                       .snapshots = snapshots,
                       .formats = {host.newest_format, raise_format_after},
                       .ticket_rate = ticket_rate,
                       .appender = &wiring.appender,
                       .reader = &wiring.reader,
                       .archiver = &wiring.archiver,
                       .history_writing = has_history ? &wiring.history_writing : nullptr,
                       .history_reading = has_history ? &wiring.history_reading : nullptr,
                       .peers = &wiring.peers,
                       .callers = &wiring.callers,
                       .servers = &servers,
                       .calendar = [this, machine] { return date_at(machine); },
                       .fail = fail});
  network.plug_in(wiring.peers, host.process->node());
  wiring.callers.plug_in(host.process->node());
}

void sim_world::crash(std::size_t machine, bool machine_is_dead) {
  if (!is_running(machine)) return;
  ports& wiring = *machines_.at(machine).wiring;
  network.unplug(wiring.peers, machine_is_dead);
  wiring.callers.unplug();
  for (auto* worker : {&wiring.appender, &wiring.reader, &wiring.archiver}) worker->unplug();
  for (auto* worker : {&wiring.history_writing, &wiring.history_reading}) worker->unplug();
  machines_.at(machine).process.reset();
}

void sim_world::install_next_release(std::size_t machine) {
  machines_.at(machine).newest_format = format_version + 1;
}

void sim_world::stop(std::size_t machine) {
  if (!is_running(machine)) return;
  machines_.at(machine).process->node().save_if_last(
      [this, machine, stopping = machines_.at(machine).wiring] {
        time.after({}, [=, this] {
          if (machines_.at(machine).wiring == stopping) crash(machine);
        });
      });
}

void sim_world::pause(std::size_t machine, moment span) {
  if (!is_running(machine)) return;
  machine_state& host = machines_.at(machine);
  host.runs_from = std::max(host.runs_from, time.now() + span);
  host.process->pause_until(host.runs_from);
}

void sim_world::upset_clock(std::size_t machine, moment leap, double rate) {
  if (is_running(machine)) machines_.at(machine).process->upset_clock(leap, rate);
}

void sim_world::upset_calendar(std::size_t machine, duration error) {
  machines_.at(machine).calendar_error = error;
}

calendar_time sim_world::date_at(std::size_t machine) const {
  constexpr calendar_time first_date = std::chrono::years{50};
  return first_date + std::chrono::floor<duration>(time.now()) +
         machines_.at(machine).calendar_error;
}

bool sim_world::is_running(std::size_t machine) const {
  return machines_.at(machine).process != nullptr;
}

bool sim_world::has_run_since(std::size_t machine, moment since) const {
  return is_running(machine) && machines_.at(machine).runs_from <= since;
}

moment sim_world::lost_by_clock(std::size_t machine) const {
  return is_running(machine) ? machines_.at(machine).process->lost_by_clock() : moment{};
}

journal_weather& sim_world::weather(std::size_t machine) {
  return machines_.at(machine).weather;
}

sim_clients& sim_world::clients_of(std::size_t machine) {
  return machines_.at(machine).wiring->callers;
}

bool sim_world::run_until(const std::function<bool()>& is_done, moment limit) {
  const moment deadline = time.now() + limit;
  while (!is_done()) {
    if (time.now() >= deadline) return false;
    step(deadline);
  }
  return true;
}

void sim_world::run_for(moment span) {
  run_until([] { return false; }, span);
}

void sim_world::step(moment limit) {
  const bool is_logged = spdlog::should_log(spdlog::level::info);
  const auto label_log = [&](const std::string& source) {
    spdlog::set_pattern(
        fmt::format("{:10.6f} {:5} %v", 1e-6 * static_cast<double>(time.now().count()), source));
  };

  moment next = std::min(time.next(), limit);
  const std::size_t first = time.below(size());
  for (std::size_t turn = 0; turn < size(); ++turn) {
    const std::size_t machine = (first + turn) % size();
    if (!is_running(machine)) continue;
    sim_process& process = *machines_[machine].process;
    next = std::min(next, process.next_due());
    if (process.next_due() > time.now()) continue;
    if (is_logged) label_log("n" + std::to_string(machine));
    return process.step();
  }
  time.move_to(next);
  if (is_logged) label_log("world");
  time.run_one_if_due();
}

}  // namespace greenroom
