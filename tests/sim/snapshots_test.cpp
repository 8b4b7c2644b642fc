#include <catch2/catch.hpp>

#include "actors/cluster/stored_ledger.hpp"
#include "core/ledger/ledger.hpp"
#include "messages/codec.hpp"
#include "messages/envelope.hpp"
#include "tests/sim/world/random_run.hpp"
#include "tests/sim/world/sim_cluster.hpp"
#include "tests/support/random_bytes.hpp"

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

  // In its first moment awake it may still take itself for ready, and then find out that it is not.
  const api::read asked{{subject::kind::ticket, ana}};
  client_view seen = cluster.node(sleeper).ask(asked);
  if (error_of(seen) == "unavailable") {
    cluster.start(sleeper);
    seen = cluster.node(sleeper).ask(asked);
  }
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
    expected = batch_name + " has format 3, from a newer Greenroom";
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

TEST_CASE("a stored rule with a field that a node does not know is refused by name") {
  sim_cluster cluster{{.nodes = 1}};
  cluster.crash(0);
  cluster.run_for(1s);
  memory_journal& store = cluster.world.store;
  const journal_position head = store.read(1).head;
  // A later build's rules, whose one allocator has one more field at its end.
  rulebook rules = sim_cluster::duel_rules();
  rules.modes["duel"].allocators["default"].url = "marked";
  const std::string known = encode(rules.modes["duel"].allocators["default"]);
  const std::string longer = static_cast<char>(known[0] + 1) + known.substr(1) + encode(true);
  const auto lengthened = [&](std::string bytes) {
    return bytes.replace(bytes.find(known), known.size(), longer);
  };

  SECTION("in a batch") {
    batch last = open_batch(store.batches().at(head), head);
    ++last.position;
    last.member_changes = {admit_node{{node_token{7}, "later"}}};
    last.submissions = {
        {incarnation{2}, 0, shared_bytes{lengthened(encode(command{apply_rules{rules}}))}}};
    REQUIRE(store.append(last.position, seal_batch(last)));
  }
  SECTION("in a snapshot") {
    const ledger_state state{{.mark = {head}, .last_loaded = std::make_shared<rulebook>(rules)}};
    store.save_part(head, 0, seal(lengthened(encode_snapshot(state))));
    REQUIRE(store.save_manifest({head, 1}));
  }

  CHECK_THROWS_WITH(cluster.start(0),
                    Catch::Contains("from a newer Greenroom") &&
                        Catch::Contains("allocator_rules has a field after the 11"));
}

TEST_CASE("the last node to stop writes a snapshot, and no other does") {
  sim_cluster cluster{{}};
  cluster.node(0).enqueue("ana", 1500);
  const auto drain_and_stop = [&](std::size_t machine) {
    while (!std::get<health_view>(cluster.node(machine).ask(api::drain{})).drained)
      cluster.run_for(10ms);
    cluster.world.stop(machine);
    REQUIRE(cluster.world.run_until([&] { return !cluster.world.is_running(machine); }, 1s));
  };

  drain_and_stop(0);
  drain_and_stop(1);
  CHECK(cluster.world.store.manifests().empty());
  drain_and_stop(2);

  REQUIRE(cluster.world.store.manifests().size() == 1);
  CHECK(ledger{read_snapshot(cluster.world.store, cluster.world.store.manifests()[0])}.find_ticket(
      "ana"));
}

TEST_CASE("a journal never outgrows its store, and takes tickets again once old ones are gone") {
  rulebook rules = sim_cluster::duel_rules("timeout = '1m'");
  rules.retention = 10s;
  sim_cluster cluster{{.rules = rules}};
  cluster.world.store.limit = 2'000'000;
  cluster.run_for(11s);
  unsigned sent = 0;
  const auto enqueue = [&] {
    ++sent;
    ticket_request request = sim_cluster::duel_request(std::to_string(sent), 1000.0 * sent);
    request.players[0].data = encode(random_text(4000, sent));
    return error_of(cluster.node(sent % 3).ask(api::create_ticket{request}));
  };

  std::map<std::string, int> replies;
  while (sent < 1000) ++replies[enqueue()];
  CHECK(replies[""] > 100);
  CHECK(replies[""] + replies["overloaded"] == 1000);
  CHECK(cluster.status().journal_is_full);
  CHECK(error_of(cluster.node(0).ask(cancel_ticket{"1"})).empty());

  cluster.run_for(80s);
  CHECK(enqueue().empty());
  CHECK_FALSE(cluster.world.store.has_overflowed);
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
