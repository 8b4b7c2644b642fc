#include <catch2/catch.hpp>

#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

void isolate_from_nodes(sim_cluster& cluster, std::size_t machine, moment span) {
  for (std::size_t other = 0; other < cluster.world.size(); ++other) {
    cluster.world.network.block(machine, other, cluster.world.time.now() + span);
    cluster.world.network.block(other, machine, cluster.world.time.now() + span);
  }
}

api::read read_of(const std::string& ticket) {
  return {{subject::kind::ticket, ticket}};
}

}  // namespace

TEST_CASE("a ticket outlives the node that took it") {
  sim_cluster cluster{{.nodes = 3, .seed = 41}};
  const std::size_t doomed = GENERATE(0, 1, 2);
  const auto ana = cluster.node(doomed).enqueue("ana", 1500);
  cluster.run_for(3s);

  cluster.crash(doomed);
  const auto ben = cluster.node((doomed + 1) % 3).enqueue("ben", 1520);
  cluster.run_for(100ms);

  CHECK(cluster.match_of(ana) == cluster.match_of(ben));
  CHECK(cluster.ticket(ana).waited >= 3s);
}

TEST_CASE("an outage of every node ages no ticket, and expires none") {
  sim_cluster cluster{{}};
  const auto ana = cluster.node(0).enqueue("ana", 1500, 15s);
  cluster.run_for(4s);

  for (const std::size_t machine : {0, 1, 2}) cluster.crash(machine);
  cluster.run_for(1h);
  cluster.start(1);

  CHECK(cluster.state_of(ana) == ticket_state::waiting);
  CHECK(cluster.ticket(ana).waited >= 3800ms);
  CHECK(cluster.ticket(ana).waited < 6s);
}

TEST_CASE("a sequencer's clock that leaps a day expires nothing") {
  sim_cluster cluster{{}};
  const auto ana = cluster.node(0).enqueue("ana", 1500);

  cluster.world.upset_clock(cluster.sequencer(), 24h, 1);
  cluster.run_for(1s);

  CHECK(cluster.ticket(ana).waited < 2s);
}

TEST_CASE("a paused sequencer is replaced, and never answers from its old state") {
  sim_cluster cluster{{}};
  const std::size_t old = cluster.sequencer();
  const auto ana = cluster.node(old).enqueue("ana", 1500);

  cluster.world.pause(old, 5s);
  const auto ben = cluster.node((old + 1) % 3).enqueue("ben", 1500);
  cluster.run_for(100ms);
  const match_id match = cluster.match_of(ben);

  const client_view on_waking = cluster.node(old).ask(read_of(ana));
  CHECK((error_of(on_waking) == "unavailable" ||
         std::get<ticket_view>(on_waking).state == ticket_state::matched));
  cluster.start(old);
  CHECK(std::get<ticket_view>(cluster.node(old).ask(read_of(ana))).match->id == match);
  CHECK(cluster.sequencer() != old);
}

TEST_CASE("a node that cannot reach the sequencer loses its queues, refuses, and comes back") {
  sim_cluster cluster{{}};
  const std::size_t outcast = (cluster.sequencer() + 1) % 3;
  sim_socket& socket = cluster.node(outcast).connect();
  socket.send(api::create_ticket{sim_cluster::duel_request("ana", 1500), true});
  cluster.run_for(100ms);

  isolate_from_nodes(cluster, outcast, 20s);
  cluster.run_for(10s);

  CHECK(error_of(cluster.node(outcast).ask(read_of("ana"))) == "unavailable");
  CHECK(socket.is_closed);
  CHECK(cluster.status().nodes.size() == 2);
  cluster.start(outcast);
  CHECK(cluster.status().nodes.size() == 3);
}

TEST_CASE("a sequencer that no other node can reach makes way for them") {
  sim_cluster cluster{{}};
  const std::size_t loner = cluster.sequencer();

  isolate_from_nodes(cluster, loner, 1min);
  cluster.run_for(10s);

  CHECK(cluster.sequencer() != loner);
  CHECK(cluster.status().nodes.size() == 2);
}

TEST_CASE("nodes that cannot link at all settle on one sequencer") {
  sim_cluster cluster{{}};
  for (const std::size_t machine : {0, 1, 2}) isolate_from_nodes(cluster, machine, 1h);
  cluster.run_for(30s);
  const std::size_t settled = cluster.sequencer();

  for (int second = 0; second < 20; ++second) {
    cluster.run_for(1s);
    REQUIRE(cluster.node(settled).is_ready());
  }
}

TEST_CASE("without the journal every node refuses, and then matching resumes by itself") {
  sim_cluster cluster{{}};
  const auto ana = cluster.node(0).enqueue("ana", 1500);

  for (const std::size_t machine : {0, 1, 2}) {
    cluster.world.weather(machine).unreachable_until = cluster.world.time.now() + 30s;
  }
  cluster.run_for(3s);
  for (const std::size_t machine : {0, 1, 2}) {
    const moment asked = cluster.world.time.now();
    CHECK(error_of(cluster.node(machine).ask(read_of(ana))) == "unavailable");
    CHECK(cluster.world.time.now() - asked < 10ms);
  }

  cluster.start(2);
  const auto ben = cluster.node(2).enqueue("ben", 1500);
  cluster.run_for(2s);
  CHECK(cluster.match_of(ana) == cluster.match_of(ben));
}

TEST_CASE("appends that time out, having happened or not, cost the sequencer nothing") {
  sim_cluster cluster{{.nodes = 1}};
  cluster.world.weather(0).flaky_until = moment::max();

  for (int pair = 0; pair < 20; ++pair) {
    const auto one = cluster.node(0).enqueue("a" + std::to_string(pair), 1500);
    const auto other = cluster.node(0).enqueue("b" + std::to_string(pair), 1500);
    cluster.run_for(2s);
    REQUIRE(cluster.match_of(one) == cluster.match_of(other));
  }
  CHECK(cluster.status().counts.at("tickets") == 40);
}

TEST_CASE("a draining node hands over its work, refuses new tickets and still answers") {
  sim_cluster cluster{{}};
  const std::size_t leaving = cluster.sequencer();
  const auto ana = cluster.node(leaving).enqueue("ana", 1500);

  cluster.node(leaving).ask(api::drain{});
  cluster.run_for(200ms);

  CHECK(std::get<health_view>(cluster.node(leaving).ask(api::read_health{})).drained);
  CHECK(cluster.sequencer() != leaving);
  CHECK(cluster.owner_of("duel") != leaving);
  CHECK_THROWS_WITH(cluster.node(leaving).enqueue("ben", 1500), Catch::Contains("draining"));
  CHECK(error_of(cluster.node(leaving).ask(cancel_ticket{ana})).empty());
}

}  // namespace greenroom
