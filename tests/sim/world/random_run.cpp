#include "tests/sim/world/random_run.hpp"

#include <spdlog/spdlog.h>

#include "messages/envelope.hpp"
#include "tests/promises/ticket_story.hpp"
#include "tests/sim/world/bands.hpp"
#include "tests/sim/world/circles.hpp"
#include "tests/sim/world/faults.hpp"
#include "tests/sim/world/night_shift.hpp"
#include "tests/sim/world/sim_cluster.hpp"
#include "tests/sim/world/studio.hpp"
#include "tests/sim/world/visitors.hpp"
#include "tests/sim/world/workload.hpp"

namespace greenroom {
namespace {

constexpr moment storm = 12s;
constexpr std::size_t fewest_faults = 5;
constexpr std::size_t fewest_tickets = 200;
constexpr std::size_t tickets_a_round = 400;
constexpr std::size_t halls_and_parties = 3;  ///< Of each.
constexpr std::size_t latecomer = founding_machines;

/// How long a cluster gets, once the faults are over, for what it has left to do.
constexpr moment time_to_recover = 1min;

class random_run {
public:
  explicit random_run(std::uint64_t seed)
      : cluster_{{.nodes = founding_machines,
                  .spare_machines = 1,
                  .seed = seed,
                  .rules = workload_rules(false, seed % 2 == 0),
                  .snapshots = {.batches = 20 + seed % 400},
                  .has_history = true}},
        upgrades_{seed % 3 == 0} {
    seen_.rules.push_back({world_.rules.rules});
    world_.supervised = true;
  }

  run_report run() {
    plan_tickets();
    for (std::size_t i = 0; i < halls_and_parties; ++i) {
      time_.after(time_.between({}, storm / 2), [this] { circles_.open(); });
      time_.after(time_.between({}, storm / 2), [this] { bands_.form(); });
    }
    operator_.plan_acts(storm);
    plan_faults();
    if (upgrades_) plan_upgrade();
    world_.run_for(storm + longest_fault);
    finish_work("The tickets of the storm did not all end");

    // Most are refused in a seed whose players keep finding each other busy.
    while (report_.broken.empty() && acknowledged() < fewest_tickets) {
      plan_tickets();
      world_.run_for(storm);
      finish_work("The tickets after the storm did not all end");
    }
    probe();
    count_what_is_left();
    return judge();
  }

private:
  void plan_tickets() {
    for (std::size_t i = 0; i < tickets_a_round; ++i) {
      ticket_request request = random_ticket(time_, "t" + std::to_string(++last_ticket_));
      habits way{
          .follows = time_.one_in(2), .sends_twice = time_.one_in(6), .is_fickle = time_.one_in(6)};
      if (time_.one_in(5)) way.cancels_after = time_.between({}, time_.one_in(2) ? 8ms : 3s);
      if (time_.one_in(4)) {
        request.lease = 2s;
        way.walks_away = time_.one_in(2);
      }
      if (time_.one_in(5)) {
        way.when_seated = [this, player = request.players.front().id](const seen_hall& hall) {
          circles_.change_idols(hall, player);
        };
      }
      // Half come in bursts, so that batches hold many commands.
      const moment when = i % 2 == 0 ? time_.between({}, storm) : 1s * time_.below(storm / 1s);
      time_.after(when, [=, this] { visitors_.arrive(request, way); });
    }
  }

  void plan_faults() {
    report_.faults = fewest_faults + time_.below(6);
    for (std::size_t i = 0; i < report_.faults; ++i) {
      time_.after(time_.between({}, storm), [this] { inject_fault(world_); });
    }
    time_.after(time_.between({}, storm), [this] {
      if (time_.one_in(2)) tighten_rules();
      world_.start(latecomer);
    });
  }

  /// Each machine gets the next release at a time of its own, while the faults go on.
  void plan_upgrade() {
    world_.raise_format_after = std::chrono::floor<duration>(time_.between({}, 2s));
    for (std::size_t machine = 0; machine < world_.size(); ++machine) {
      time_.after(time_.between({}, storm * 2 / 3), [this, machine] {
        spdlog::info("n{} gets the next release", machine);
        world_.install_next_release(machine);
        restart_gracefully(world_, machine);
      });
    }
  }

  /// The latecomer brings new rules, while proposals made under the old are slow to arrive.
  void tighten_rules() {
    spdlog::info("The rules change");
    for (std::size_t from = 0; from < founding_machines; ++from) {
      for (std::size_t to = 0; to < founding_machines; ++to) {
        world_.network.slow_down(from, to, time_.between(100ms, 600ms), time_.now() + 2s);
      }
    }
    time_.after(time_.between(100ms, 1s), [this] {
      world_.rules = {workload_rules(true, world_.rules.rules.modes.at("dropin").ready_check > 0s),
                      true};
      seen_.rules.push_back({world_.rules.rules, time_.now(), moment::max()});
      world_.crash(latecomer);
      world_.start(latecomer);
      await_new_rules();
    });
  }

  void await_new_rules() {
    world_.start(latecomer);
    sim_clients& node = world_.clients_of(latecomer);
    const client_id connection = node.connect();
    node.call(connection, api::read_health{},
              [=, this, &node](const std::optional<delivery>& reply) {
                node.disconnect(connection);
                if (reply && std::get<health_view>(reply->view).ready) {
                  seen_.rules.back().confirmed = time_.now();
                } else if (world_.failures.empty()) {
                  time_.after(20ms, [this] { await_new_rules(); });
                }
              });
  }

  void finish_work(const char* otherwise) {
    if (!world_.run_until(
            [this] {
              return visitors_.all_have_left() && circles_.all_have_left() &&
                     bands_.all_have_left() && operator_.has_gone_home();
            },
            time_to_recover)) {
      report_.broken.push_back(std::string{"Matching goes on: "} + otherwise);
    }
  }

  /// Matching has to go on, in some seeds with just one node left.
  void probe() {
    if (time_.one_in(3)) {
      const std::size_t survivor = time_.below(founding_machines);
      for (std::size_t machine = 0; machine < world_.size(); ++machine) {
        if (machine != survivor) world_.crash(machine, time_.one_in(2));
      }
    }
    for (const char* id : {"probe1", "probe2", "probe3", "probe4"}) {
      seen_.must_match.insert(id);
      visitors_.arrive(probe_ticket(id), {});
    }
    finish_work("The probes did not end");
  }

  void count_what_is_left() {
    // A ticket whose create was never answered may only now be starting its wait.
    constexpr moment longest_life = 20s;
    world_.run_for(longest_life);
    studio_.wind_up();
    world_.run_until([this] { return studio_.has_stopped(); }, time_to_recover);
    studio_.export_ratings(world_.rules.rules);
    world_.run_for(world_.rules.rules.retention);
    for (std::size_t machine = 0; machine < world_.size(); ++machine) {
      if (!world_.is_running(machine)) continue;
      const client_view reply = cluster_.node(machine).ask(api::read_cluster{});
      if (const auto* cluster = std::get_if<cluster_view>(&reply)) {
        seen_.final_counts[std::to_string(machine)] = counts_of(*cluster);
        if (cluster->format != format_version + (upgrades_ ? 1 : 0)) {
          report_.broken.push_back(
              fmt::format("Upgrade: n{} ends in format {}", machine, cluster->format));
        }
      } else {
        report_.broken.push_back(fmt::format("Matching goes on: n{} never came back", machine));
      }
    }
  }

  [[nodiscard]] std::size_t acknowledged() const {
    return std::ranges::count_if(stories_of(seen_),
                                 [](const auto& entry) { return entry.second.was_acknowledged(); });
  }

  run_report judge() {
    for (const auto& [id, made] : seen_.studio->party_tickets) seen_.requests.at(id) = made;
    for (const std::string& breach : check_promises(seen_)) report_.broken.push_back(breach);
    for (const std::string& breach : check_history(world_.archive, by_studio_.events.size()))
      report_.broken.push_back(breach);
    for (const std::string& why : world_.failures)
      report_.broken.push_back("A node stopped: " + why);

    std::string trace;
    for (const auto& [id, story] : stories_of(seen_)) {
      report_.tickets += story.was_acknowledged() ? 1 : 0;
      report_.matched += story.ending != nullptr && story.ending->match ? 1 : 0;
      for (const auto& [in, ticket] : story.sightings) {
        trace += fmt::format("{} {} {} {};", id, in->answered.count(), ticket->version,
                             ticket->match ? ticket->match->id : ticket->reason);
      }
    }
    report_.fingerprint = checksum(trace);
    return report_;
  }

  sim_cluster cluster_;
  bool upgrades_;
  sim_world& world_ = cluster_.world;
  agenda& time_ = world_.time;
  history seen_;
  visitors visitors_{world_, seen_};
  circles circles_{world_, seen_, visitors_};
  bands bands_{world_, seen_, visitors_};
  studio_history& by_studio_ = seen_.studio.emplace();
  studio studio_{world_, by_studio_};
  night_shift operator_{world_, by_studio_};
  std::size_t last_ticket_ = 0;
  run_report report_;
};

}  // namespace

run_report run_seed(std::uint64_t seed) {
  return random_run{seed}.run();
}

}  // namespace greenroom
