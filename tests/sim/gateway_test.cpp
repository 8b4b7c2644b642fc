#include <catch2/catch.hpp>

#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

using states = std::vector<ticket_state>;

subject ticket_named(const std::string& id) {
  return {subject::kind::ticket, id};
}

void check_every_count_is_zero(sim_cluster& cluster) {
  for (std::size_t machine = 0; machine < cluster.world.size(); ++machine) {
    const client_view reply = cluster.node(machine).ask(api::read_cluster{});
    for (const auto& [name, count] : counts_of(std::get<cluster_view>(reply))) {
      CAPTURE(machine, name);
      CHECK(count == 0);
    }
  }
}

}  // namespace

TEST_CASE("of one player's tickets through two nodes at once, one is taken") {
  sim_cluster cluster{{.seed = GENERATE(range<std::uint64_t>(1, 6))}};
  ticket_request request = sim_cluster::duel_request("ana", 1500);
  sim_socket& first = cluster.node(0).connect();
  sim_socket& second = cluster.node(1).connect();

  first.send(api::create_ticket{request});
  request.id = "ana again";
  second.send(api::create_ticket{request});
  cluster.run_for(1s);

  CHECK(error_of(first.replies.at(0)) + error_of(second.replies.at(0)) == "player_busy");
  CHECK(cluster.status().counts.at("matches") == 0);
}

TEST_CASE("a thousand tickets made and cancelled during searches leave nothing behind") {
  sim_cluster cluster{{}};
  sim_socket& backend = cluster.node(0).connect();
  sim_socket& canceller = cluster.node(1).connect();
  for (int i = 0; i < 1000; ++i) {
    const std::string id = "p" + std::to_string(i);
    backend.send(api::create_ticket{sim_cluster::duel_request(id, 1000 + i % 10 * 60), true});
    cluster.world.time.after(cluster.world.time.between({}, 30ms),
                             [&canceller, id] { canceller.send(cancel_ticket{id}); });
    cluster.run_for(1ms);
  }
  cluster.run_for(1s);
  REQUIRE(cluster.status().counts.at("tickets") == 1000);

  cluster.run_for(5min);
  check_every_count_is_zero(cluster);
}

TEST_CASE("when a thousand watchers vanish, every one is freed") {
  sim_cluster cluster{{}};
  const auto ana = cluster.node(0).enqueue("ana", 1500, 15s);
  std::vector<sim_socket*> sockets;
  for (int i = 0; i < 1000; ++i) {
    sim_socket& socket = *sockets.emplace_back(&cluster.node(0).connect());
    if (i % 2 == 0) socket.send(api::follow{ticket_named(ana)});
    if (i % 2 == 1) socket.send(api::read{ticket_named(ana), 1, 1min});
    if (i == 899) cluster.run_for(1s);
  }
  REQUIRE(cluster.status().counts.at("watchers") >= 900);

  // The last hundred go while their calls are still with the ledger.
  for (const sim_socket* socket : sockets) socket->hang_up();
  cluster.run_for(15s + 5min + 1s);

  check_every_count_is_zero(cluster);
}

TEST_CASE("a client that returns at another node gets the match that was made meanwhile") {
  sim_cluster cluster{{}};
  ticket_request request = sim_cluster::duel_request("ana", 1500);
  request.lease = 15s;
  sim_socket& before = cluster.node(0).connect();
  before.send(api::create_ticket{request, true});
  cluster.run_for(1s);

  before.hang_up();
  cluster.node(1).enqueue("ben", 1500);
  cluster.run_for(3s);
  sim_socket& after = cluster.node(2).connect();
  after.send(api::follow{ticket_named("ana")});
  cluster.run_for(100ms);

  CHECK(after.states_pushed() == states{ticket_state::matched});
}

TEST_CASE("a lease stands while a socket follows, and runs from when the last one goes") {
  sim_cluster cluster{{}};
  const auto ana = cluster.node(0).enqueue("ana", 1500, 15s);
  sim_socket& socket = cluster.node(1).connect();
  socket.send(api::follow{GENERATE(ticket_named("ana"), subject{subject::kind::player, "ana"})});
  sim_socket& observer = cluster.node(2).connect();
  cluster.run_for(1min);

  SECTION("by hanging up") {
    socket.hang_up();
  }
  SECTION("with its node") {
    cluster.crash(1);
  }
  cluster.run_for(16s);
  cluster.node(2).enqueue("ben", 1500);
  observer.send(api::follow{ticket_named("ben")});
  cluster.run_for(1s);

  const ticket_view ended = cluster.ticket(ana);
  CHECK(ended.reason->code == "lease_expired");
  CHECK(ended.waited >= 74800ms);
  CHECK(observer.states_pushed() == states{ticket_state::waiting});
}

TEST_CASE("a follower keeps its lease when its node is retired and joins again") {
  sim_cluster cluster{{}};
  const std::size_t machine = (cluster.sequencer() + 1) % 3;
  const auto ana = cluster.node(machine).enqueue("ana", 1500, 5s);
  sim_socket& socket = cluster.node(machine).connect();
  socket.send(api::follow{ticket_named(ana)});
  cluster.run_for(1s);

  cluster.world.network.cut_links_of(machine);
  cluster.run_for(30s);

  REQUIRE_FALSE(socket.is_closed);
  CHECK(cluster.state_of(ana) == ticket_state::waiting);
}

TEST_CASE("reading a ticket keeps its lease") {
  sim_cluster cluster{{}};
  const auto ana = cluster.node(0).enqueue("ana", 1500, 5s);

  for (std::size_t read = 0; read < 10; ++read) {
    cluster.run_for(4s);
    cluster.node(read % 3).ask(api::read{ticket_named(ana)});
  }

  CHECK(cluster.state_of(ana) == ticket_state::waiting);
}

TEST_CASE("a create that arrives after its cancel, at another node, never waits") {
  sim_cluster cluster{{}};

  CHECK(error_of(cluster.node(0).ask(cancel_ticket{"ana"})) == "unknown_ticket");
  CHECK(error_of(cluster.node(1).ask(api::create_ticket{sim_cluster::duel_request("ana", 1500)})) ==
        "id_in_use");
  CHECK(error_of(cluster.node(2).ask(api::read{ticket_named("ana")})) == "unknown_ticket");
}

TEST_CASE("a long poll ends at the next version, or with the same one when its time is up") {
  sim_cluster cluster{{}};
  const auto ana = cluster.node(0).enqueue("ana", 1500);
  sim_socket& socket = cluster.node(1).connect();

  socket.send(api::read{ticket_named(ana), 1, 5s});
  cluster.run_for(4900ms);
  CHECK(socket.replies.empty());
  cluster.run_for(200ms);
  CHECK(std::get<ticket_view>(socket.replies.at(0)).version == 1);

  socket.send(api::read{ticket_named(ana), 1, 5s});
  cluster.node(2).enqueue("ben", 1500);
  cluster.run_for(100ms);
  CHECK(std::get<ticket_view>(socket.replies.at(1)).state == ticket_state::matched);
}

TEST_CASE("a socket that follows a player hears once of each state of tickets made for them") {
  sim_cluster cluster{{}};
  sim_socket& socket = cluster.node(0).connect();
  socket.send(api::follow{{subject::kind::player, "ana"}});
  cluster.run_for(100ms);

  cluster.node(1).enqueue("ana", 1500);
  cluster.node(2).ask(cancel_ticket{"ana"});
  ticket_request again = sim_cluster::duel_request("ana", 1500);
  again.id = "ana again";
  cluster.node(1).ask(api::create_ticket{again});
  cluster.node(2).enqueue("ben", 1500);
  cluster.run_for(100ms);

  CHECK(socket.states_pushed() == states{ticket_state::waiting, ticket_state::cancelled,
                                         ticket_state::waiting, ticket_state::matched});
}

TEST_CASE("a match is made when the window widens, not at some later tick") {
  sim_cluster cluster{{}};
  cluster.node(0).enqueue("ana", 1500);
  const auto ben = cluster.node(1).enqueue("ben", 1570);

  cluster.run_for(11s);

  CHECK(cluster.state_of(ben) == ticket_state::matched);
  CHECK(cluster.ticket(ben).waited >= 10s);
  CHECK(cluster.ticket(ben).waited < 10s + 30ms);
}

TEST_CASE("any node explains a ticket, in the words of its queue") {
  sim_cluster cluster{{}};
  const auto ana = cluster.node(0).enqueue("ana", 1500);
  cluster.node(0).enqueue("ben", 2500);

  const client_view reply = cluster.node(GENERATE(0, 1, 2)).ask(api::explain_ticket{ana});

  const explanation& why = std::get<explain_view>(reply).queues.at(0);
  CHECK(why.window == 50);
  CHECK(why.turned_away.at("window") == 1);
}

TEST_CASE("a node that lags takes a ticket for a mode that another has just added") {
  sim_cluster cluster{{}};
  const std::size_t first = cluster.sequencer();
  const std::size_t laggard = (first + 1) % 3;
  cluster.world.network.slow_down(first, laggard, 150ms, cluster.world.time.now() + 10s);
  rulebook rules = sim_cluster::duel_rules();
  rules.modes["new"] = rules.modes.at("duel");
  ticket_request request = sim_cluster::duel_request("ana", 1500);
  request.mode = "new";
  CHECK(error_of(cluster.node(laggard).ask(api::create_ticket{request})) == "invalid_request");

  REQUIRE(error_of(cluster.node(first).ask(apply_rules{rules})).empty());

  CHECK(error_of(cluster.node(laggard).ask(api::create_ticket{request})).empty());
  CHECK(cluster.state_of("ana") == ticket_state::waiting);
}

TEST_CASE("a repeat gets its ticket, though the rules would no longer take it") {
  rulebook rules = sim_cluster::duel_rules();
  rules.modes["event"] = rules.modes.at("duel");
  sim_cluster cluster{{.rules = rules}};
  ticket_request request = sim_cluster::duel_request("ana", 1500);
  request.mode = "event";
  REQUIRE(error_of(cluster.node(0).ask(api::create_ticket{request})).empty());
  rules.modes.erase("event");
  REQUIRE(error_of(cluster.node(0).ask(apply_rules{rules})).empty());

  const client_view repeat = cluster.node(1).ask(api::create_ticket{request});

  REQUIRE(error_of(repeat).empty());
  CHECK(has_ended(std::get<ticket_view>(repeat).state));
  request.players.front().rating = 1600;
  CHECK(error_of(cluster.node(1).ask(api::create_ticket{request})) == "invalid_request");
}

TEST_CASE("players who have just met are kept apart by the queue's next owner too") {
  sim_cluster cluster{{.rules = sim_cluster::duel_rules("avoid_rematch = \"1m\"")}};
  cluster.node(0).enqueue("ana", 1500);
  cluster.node(0).enqueue("ben", 1500);
  cluster.run_for(1s);
  const std::size_t owner = cluster.owner_of("duel");
  cluster.crash(owner);

  for (const char* player : {"ana", "ben"}) {
    ticket_request again = sim_cluster::duel_request(player, 1500);
    again.id += " again";
    cluster.node((owner + 1) % 3).ask(api::create_ticket{again});
  }

  cluster.run_for(55s);
  CHECK(cluster.state_of("ana again") == ticket_state::waiting);
  cluster.run_for(6s);
  CHECK(cluster.match_of("ana again") == cluster.match_of("ben again"));
}

}  // namespace greenroom
