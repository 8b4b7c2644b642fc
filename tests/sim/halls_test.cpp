#include <algorithm>
#include <map>
#include <set>

#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

/// Three nodes with the hall mode `live`. A ticket is named after its player.
struct hall_cluster : sim_cluster {
  explicit hall_cluster(std::uint64_t seed = 1)
      : sim_cluster{{.seed = seed, .rules = parse_rules("modes.live.kind = \"hall\"", "test")}} {}

  static api::create_ticket player(const std::string& id, std::vector<std::string> idols = {}) {
    return {{.id = id, .mode = "live", .players = {{.id = id, .idols = std::move(idols)}}}};
  }

  static api::create_ticket by_code(const std::string& id, const std::string& code) {
    return {{.id = id, .players = {{.id = id}}, .code = code}};
  }

  void seat(std::size_t machine, const api::create_ticket& asked) {
    REQUIRE(error_of(node(machine).ask(asked)).empty());
    run_for(200ms);
  }

  hall_view open_private(const std::string& master) {
    api::create_ticket asked = player(master);
    asked.request.is_private = true;
    seat(0, asked);
    return *ticket(master).hall;
  }

  /// Sends them all at one instant, through one node after another, and returns the replies.
  std::vector<client_view> race(const std::vector<api::operation>& operations) {
    std::vector<sim_socket*> sockets;
    for (const api::operation& operation : operations) {
      sockets.push_back(&node(sockets.size() % 3).connect());
      sockets.back()->send(operation);
    }
    run_for(1s);
    std::vector<client_view> replies;
    replies.reserve(sockets.size());
    for (const sim_socket* socket : sockets) replies.push_back(socket->replies.at(0));
    return replies;
  }

  client_view read_hall(std::size_t machine, hall_id id) {
    return node(machine).ask(api::read{{subject::kind::hall, to_string(id)}});
  }
};

std::string members_of(const hall_view& hall) {
  std::string ids;
  for (const hall_view::member& member : hall.members) ids += (ids.empty() ? "" : " ") + member.id;
  return ids;
}

}  // namespace

TEST_CASE("100 players who join at once through three nodes make 20 halls of five") {
  hall_cluster cluster{GENERATE(1U, 2U, 3U)};
  std::vector<api::operation> joins;
  while (joins.size() < 100) {
    const std::string id = "p" + std::to_string(joins.size());
    joins.emplace_back(hall_cluster::player(id, {"idol of " + id}));
  }
  cluster.race(joins);

  std::map<match_id, int> players;
  for (int i = 0; i < 100; ++i) ++players[cluster.match_of("p" + std::to_string(i))];
  CHECK(players.size() == 20);
  for (const auto& entry : players) CHECK(entry.second == 5);
  CHECK(cluster.status().counts.at("halls") == 20);
}

TEST_CASE("of 20 players who race for a private hall's last seat, exactly one gets it") {
  hall_cluster cluster;
  const hall_view hall = cluster.open_private("ana");
  for (const char* id : {"ben", "cal", "dee"})
    cluster.seat(1, hall_cluster::by_code(id, hall.code));
  std::vector<api::operation> joins;
  while (joins.size() < 20)
    joins.emplace_back(hall_cluster::by_code(std::to_string(joins.size()), hall.code));

  std::map<std::string, int> errors;
  for (const client_view& reply : cluster.race(joins)) ++errors[error_of(reply)];
  CHECK(errors == std::map<std::string, int>{{"", 1}, {"hall_full", 19}});
  CHECK(cluster.ticket("ana").hall->members.size() == 5);
}

TEST_CASE("five with one first idol are matched after idol_patience, on an idle cluster") {
  hall_cluster cluster;
  for (const std::string id : {"a", "b", "c", "d", "e"}) {
    cluster.seat(1, hall_cluster::player(id, {"subaru", "second of " + id}));
  }
  cluster.run_for(5s);

  const ticket_view last = cluster.ticket("e");
  REQUIRE(last.state == ticket_state::matched);
  CHECK(last.waited >= 2s);
  CHECK(last.waited < 2200ms);
  CHECK(cluster.match_of("a") == last.match->id);
  CHECK(last.match->players->teams[0].seats[0].idol == "subaru");
}

TEST_CASE("a last member who leaves as another joins leaves a working hall, or none") {
  std::set<std::string> outcomes;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    hall_cluster cluster{seed};
    const hall_view hall = cluster.open_private("ana");
    // The leaver comes before the join, between the join and the hall's ruling, or after both.
    sim_socket& joiner = cluster.node(0).connect();
    joiner.send(hall_cluster::by_code("ben", hall.code));
    cluster.run_for((seed - 1) * (seed - 1) * 500us);
    cluster.node(1).ask(cancel_ticket{"ana"});
    cluster.run_for(1s);
    const std::string error = error_of(joiner.replies.at(0));
    outcomes.insert(error);

    CHECK(error_of(cluster.read_hall(2, hall.id)) == error);
    CHECK(error_of(cluster.node(2).ask(start_round{hall.id, "ben", 1})) == error);
  }
  CHECK(outcomes == std::set<std::string>{"", "unknown_hall"});
}

TEST_CASE("a public hall's last member leaves as another joins, who gets a working hall") {
  hall_cluster cluster{GENERATE(range(1U, 7U))};
  cluster.seat(0, hall_cluster::player("ana"));
  cluster.race({hall_cluster::player("ben"), cancel_ticket{"ana"}});

  CHECK(members_of(*cluster.ticket("ben").hall) == "ben");
  for (const char* id : {"cal", "dee", "eve", "fay"}) cluster.seat(2, hall_cluster::player(id));
  CHECK(cluster.match_of("ben") == cluster.match_of("fay"));
}

TEST_CASE("a hall whose node is paused past the takeover has one owner, and all its members") {
  hall_cluster cluster{GENERATE(1U, 2U, 3U)};
  for (const char* id : {"ana", "ben"}) cluster.seat(0, hall_cluster::player(id));
  const hall_id hall = cluster.ticket("ana").hall->id;
  const std::size_t paused = cluster.owner_of("live");
  const std::size_t other = (paused + 1) % 3;

  cluster.node(other).connect().send(hall_cluster::player("cal"));
  cluster.world.pause(paused, 8s);
  cluster.run_for(5s);
  cluster.seat(other, hall_cluster::player("cal"));
  cluster.seat(other, hall_cluster::player("dee"));
  CHECK(members_of(std::get<hall_view>(cluster.read_hall(other, hall))) == "ana ben cal dee");
  cluster.run_for(6s);

  CHECK(members_of(std::get<hall_view>(cluster.read_hall(paused, hall))) == "ana ben cal dee");
  cluster.seat(paused, hall_cluster::player("eve"));
  CHECK(cluster.match_of("ana") == cluster.match_of("eve"));
  CHECK(cluster.status().counts.at("matches") == 1);
}

TEST_CASE("a private hall's code, master and round outlive every node") {
  hall_cluster cluster;
  const hall_view hall = cluster.open_private("ana");
  cluster.seat(1, hall_cluster::by_code("ben", hall.code));
  const start_round start{hall.id, "ana", 1};
  const match_id first = std::get<match_view>(cluster.node(2).ask(start)).id;
  cluster.node(0).ask(remove_member{hall.id, "ana", "ana", hall.version});

  for (const std::size_t machine : {0, 1, 2}) cluster.crash(machine);
  cluster.start(1);
  cluster.seat(1, hall_cluster::by_code("cal", hall.code));

  CHECK(std::get<match_view>(cluster.node(1).ask(start)).id == first);
  CHECK(cluster.ticket("cal").hall->master == "ben");
  CHECK(error_of(cluster.node(1).ask(start_round{hall.id, "ben", 2})).empty());
  CHECK(cluster.match_of("cal") != first);
}

TEST_CASE("a join is answered even if the hall's node dies while it is on its way") {
  hall_cluster cluster{GENERATE(1U, 2U, 3U)};
  const hall_view hall = cluster.open_private("ana");
  const std::size_t owner = cluster.owner_of("live");
  sim_socket& socket = cluster.node((owner + 1) % 3).connect();
  socket.send(hall_cluster::by_code("ben", hall.code));
  cluster.crash(owner);
  cluster.run_for(4s);
  CHECK(members_of(*std::get<ticket_view>(socket.replies.at(0)).hall) == "ana ben");
}

TEST_CASE("followers of a ticket and of its hall see arrivals, leavers and the end") {
  hall_cluster cluster;
  cluster.seat(0, hall_cluster::player("ana"));
  sim_socket& socket = cluster.node(1).connect();
  socket.send(api::follow{{subject::kind::ticket, "ana"}});
  socket.send(api::follow{{subject::kind::hall, to_string(cluster.ticket("ana").hall->id)}});
  cluster.run_for(200ms);
  cluster.seat(2, hall_cluster::player("ben"));
  for (const char* id : {"ben", "ana"}) cluster.node(0).ask(cancel_ticket{id});
  cluster.run_for(200ms);

  std::vector<std::string> by_ticket;
  std::vector<std::string> by_hall;
  for (const client_view& push : socket.pushes) {
    const auto* ticket = std::get_if<ticket_view>(&push);
    if (ticket == nullptr) by_hall.push_back(members_of(std::get<hall_view>(push)));
    if (ticket != nullptr && ticket->hall) by_ticket.push_back(members_of(*ticket->hall));
  }
  CHECK(by_ticket == std::vector<std::string>{"ana", "ana ben", "ana"});
  CHECK(by_hall == std::vector<std::string>{"ana", "ana ben", "ana", ""});
  CHECK(cluster.status().counts.at("open_halls") == 0);
}

}  // namespace greenroom
