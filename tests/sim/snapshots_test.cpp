#include <catch2/catch.hpp>

#include "messages/codec.hpp"
#include "messages/envelope.hpp"
#include "tests/sim/world/random_run.hpp"
#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

const sim_cluster::options often{.spare_machines = 1, .snapshots = {.batches = 50}};

}  // namespace

TEST_CASE("the journal stays the same size, and a new node joins from a snapshot") {
  sim_cluster cluster{often};
  const auto ana = cluster.node(0).enqueue("ana", 1500);
  cluster.run_for(2min);

  CHECK(cluster.status().position > 500);
  CHECK(cluster.world.store.batches().size() <= 102);
  CHECK(cluster.world.store.manifests().size() == 2);

  cluster.start(3);
  const auto ben = cluster.node(3).enqueue("ben", 1500);
  cluster.run_for(100ms);
  CHECK(cluster.match_of(ana) == cluster.match_of(ben));
}

TEST_CASE("a node that sleeps through a trim loads a snapshot, and catches up") {
  sim_cluster cluster{often};
  const std::size_t sleeper = (cluster.sequencer() + 1) % 3;
  const auto ana = cluster.node(sleeper).enqueue("ana", 1500);

  cluster.world.pause(sleeper, 1min);
  cluster.run_for(5s);
  cluster.node(cluster.sequencer()).enqueue("ben", 1500);
  cluster.start(sleeper);

  const client_view seen = cluster.node(sleeper).ask(api::read{{subject::kind::ticket, ana}});
  CHECK(std::get<ticket_view>(seen).state == ticket_state::matched);
}

TEST_CASE("a node refuses, by name, a journal that is damaged or newer") {
  sim_cluster cluster{often};
  cluster.run_for(35s);
  for (const std::size_t machine : {0, 1, 2}) cluster.crash(machine);
  cluster.run_for(1s);
  memory_journal& store = cluster.world.store;
  const journal_position snapshot = store.manifests().back().position;
  const std::string batch_name = "batch " + std::to_string(snapshot + 1);
  const std::string snapshot_name = "snapshot " + std::to_string(snapshot);
  std::string expected;

  SECTION("a damaged batch") {
    store.batches().at(snapshot + 1).back() ^= 1;
    expected = batch_name + " is damaged";
  }
  SECTION("a batch in the wrong place") {
    store.batches().at(snapshot + 1) = store.batches().at(snapshot);
    expected = batch_name + " is damaged";
  }
  SECTION("a missing batch") {
    store.batches().erase(snapshot + 1);
    expected = batch_name + " is missing";
  }
  SECTION("a batch that is missing further on") {
    store.batches().erase(snapshot + 2);
    expected = "batch " + std::to_string(snapshot + 2) + " is missing";
  }
  SECTION("a newer batch") {
    store.batches().at(snapshot + 1) = encode(std::tuple{format_version + 1});
    expected = batch_name + " has format 2, from a newer Greenroom";
  }
  SECTION("a damaged snapshot") {
    store.parts().at({snapshot, 0}).back() ^= 1;
    expected = snapshot_name + " is damaged";
  }
  SECTION("a snapshot that lacks a part") {
    store.parts().erase({snapshot, 0});
    expected = snapshot_name + " is damaged";
  }

  const journal_position head = store.read(1).head;
  CHECK_THROWS_WITH(cluster.start(0), Catch::Contains(expected));
  CHECK(store.read(1).head == head);
}

TEST_CASE("nodes stop when their journal is replaced under them") {
  sim_cluster cluster{{}};
  cluster.node(0).enqueue("ana", 1500);

  cluster.world.store = {};
  cluster.run_for(3s);

  REQUIRE(cluster.world.failures.size() == 3);
  CHECK_THAT(cluster.world.failures.front(), Catch::Contains("The journal ends at batch 0"));
}

TEST_CASE("a node whose ledger differs from the sequencer's reloads once, then stops") {
  sim_cluster cluster{{.spare_machines = 1}};
  cluster.node(0).enqueue("ana", 1500);
  cluster.run_for(2s);
  // As if the new node's build read one command differently.
  for (auto& [position, sealed] : cluster.world.store.batches()) {
    auto stored = decode<batch>(unseal(sealed, ""));
    for (submission& sent : stored.submissions) {
      if (std::holds_alternative<create_ticket>(decode<command>(sent.commands.view()))) {
        sent.commands = shared_bytes{encode(command{pass_time{}})};
      }
    }
    sealed = seal(encode(stored));
  }

  CHECK_THROWS_WITH(cluster.start(3), Catch::Contains("even after a reload"));
  CHECK(cluster.state_of("ana") == ticket_state::waiting);
}

TEST_CASE("a seed replays exactly, and another seed differs") {
  const run_report first = run_seed(7);

  CHECK(run_seed(7).fingerprint == first.fingerprint);
  CHECK(run_seed(8).fingerprint != first.fingerprint);
  CHECK(first.tickets >= 200);
  CHECK(first.faults >= 5);
}

}  // namespace greenroom
