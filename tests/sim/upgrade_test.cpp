// Upgrades to a pretended next format. A third of the seeds make one under faults.

#include <catch2/catch.hpp>

#include "actors/cluster/outbox.hpp"
#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

void upgrade(sim_cluster& cluster, std::size_t machine) {
  cluster.crash(machine);
  cluster.world.install_next_release(machine);
  cluster.start(machine);
}

}  // namespace

TEST_CASE(
    "nodes of two releases serve together, and the format rises a minute after the last old one "
    "goes") {
  sim_cluster cluster{{.snapshots = {.batches = 50}}};
  const auto ana = cluster.node(0).enqueue("ana", 1500);

  upgrade(cluster, 0);
  upgrade(cluster, 1);
  cluster.crash(2);
  cluster.run_for(30s);
  cluster.start(2);  // The old release, from a snapshot that the new one wrote.
  cluster.run_for(2min);
  CHECK(cluster.status().format == format_version);
  const auto ben = cluster.node(2).enqueue("ben", 1500);

  upgrade(cluster, 2);
  cluster.run_for(55s);
  CHECK(cluster.status().format == format_version);
  cluster.run_for(10s);
  CHECK(cluster.status().format == format_version + 1);
  CHECK(cluster.match_of(ana) == cluster.match_of(ben));
  CHECK(cluster.world.failures.empty());
}

TEST_CASE("an old node that comes after the format has risen stops, and says why") {
  sim_cluster cluster{{.nodes = 2, .spare_machines = 1}};
  upgrade(cluster, 0);
  upgrade(cluster, 1);
  cluster.run_for(65s);

  CHECK_THROWS_WITH(cluster.start(2), Catch::Contains("has format 3, from a newer Greenroom"));
  CHECK(cluster.status().nodes.size() == 2);
}

TEST_CASE("a command that is ahead of the format in force travels alone, and says what it needs") {
  outbox<int> pending;
  std::vector<format_number> needs;

  pending.add({pass_time{}, pass_time{}, report_journal{}, pass_time{}}, 0, 1,
              [&](const submission& sent) { needs.push_back(sent.needs_format); });

  CHECK(needs == std::vector<format_number>{0, 2, 0});
  CHECK(pending.entries().at(1).commands.size() == 1);
}

}  // namespace greenroom
