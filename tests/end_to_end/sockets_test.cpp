#include <sys/resource.h>

#include <list>
#include <set>

#include "playing.hpp"

namespace greenroom {
namespace {

TEST_CASE("a socket follows the tickets that it makes, in either encoding") {
  const test_cluster cluster{{.config = duel_config, .nodes = 2}};
  socket_client ana{port_of(cluster, 0), opcode::binary};
  socket_client ben{port_of(cluster, 1), opcode::text};
  CHECK(insist_on(ana, "create_ticket", duel_ticket("ana"))["body"]["state"] == "waiting");
  insist_on(ben, "create_ticket", duel_ticket("ben"));

  const json match = await_state(ana, "matched").at("match");
  CHECK(await_state(ben, "matched").at("match") == match);
  CHECK(without_join_tokens(insist_on(ben, "get_match", {{"id", match.at("id")}})["body"]) ==
        match);
  const json player = insist_on(ana, "get_player", {{"id", "ben"}})["body"];
  CHECK(without_join_tokens(player.at("last_match")) == match);
  CHECK(insist_on(ana, "cancel_ticket", {{"id", "t-ana"}})["body"]["error"] == "too_late");
  // The same request is a repeat, whatever its encoding.
  CHECK(insist_on(ben, "create_ticket", duel_ticket("ana"))["status"] == 200);
}

TEST_CASE("following begins with the current state, at any node") {
  const test_cluster cluster{{.config = duel_config, .nodes = 2}};
  cluster.post(0, "/v1/tickets", duel_ticket("ana"));
  socket_client socket{port_of(cluster, 1), GENERATE(opcode::text, opcode::binary)};

  CHECK(insist_on(socket, "follow", {{"ticket", "t-nobody"}})["status"] == 404);
  CHECK(insist_on(socket, "follow", {{"ticket", "t-ana"}})["status"] == 200);
  CHECK(socket.receive()["body"]["state"] == "waiting");
  CHECK(insist_on(socket, "unfollow", {{"ticket", "t-ana"}})["status"] == 200);
  cluster.erase(0, "/v1/tickets/t-ana");

  // The next push is of a backend's ticket for a followed player, so none came of the cancel.
  insist_on(socket, "follow", {{"player", "ben"}});
  cluster.post(0, "/v1/tickets", duel_ticket("ben"));
  CHECK(socket.receive()["body"]["id"] == "t-ben");
  cluster.erase(0, "/v1/tickets/t-ben");
  CHECK(await_state(socket, "cancelled")["id"] == "t-ben");
}

TEST_CASE("a frame of many tickets gets every reply, and versions only rise") {
  const test_cluster cluster{{.config = duel_config, .nodes = 1}};
  socket_client socket{port_of(cluster, 0), GENERATE(opcode::text, opcode::binary)};
  constexpr std::size_t tickets = 500;
  json frame;
  while (frame.size() < tickets) {
    const json body = duel_ticket(std::to_string(frame.size()));
    frame.push_back({{"id", frame.size()}, {"op", "create_ticket"}, {"body", body}});
  }
  socket.send(frame);

  std::set<std::size_t> answered;
  std::set<std::string> matched;
  std::map<std::string, int> versions;
  while (answered.size() < tickets || matched.size() < tickets) {
    const json message = socket.receive();
    if (message.value("status", 0) == 503) {
      socket.send(frame.at(message.at("id").get<std::size_t>()));
      continue;
    }
    if (message.contains("id")) REQUIRE(answered.insert(message["id"].get<std::size_t>()).second);
    const json& ticket = message.at("body");
    REQUIRE(ticket.at("version") > versions[ticket.at("id")]);
    versions[ticket.at("id")] = ticket.at("version");
    if (ticket.at("state") == "matched") matched.emplace(ticket.at("id"));
  }
}

TEST_CASE("a leased ticket ends with a reason once its socket is gone, and not before") {
  const test_cluster cluster{{.config = duel_config, .nodes = 2}};
  const auto leased = [](const std::string& player, double rating) {
    json ticket = duel_ticket(player, rating);
    ticket["lease"] = 2;
    return ticket;
  };
  socket_client ana{port_of(cluster, 0), opcode::binary};
  insist_on(ana, "create_ticket", leased("ana", 1000));
  {
    socket_client ben{port_of(cluster, 0), opcode::binary};
    insist_on(ben, "create_ticket", leased("ben", 2000));
  }

  // Reading the ticket would renew its lease, so the queue's depth is watched instead.
  REQUIRE(eventually(
      [&] { return cluster.get(1, "/v1/cluster").body.at("queues").at(0).at("waiting") < 2; }));
  CHECK_THAT(cluster.get(1, "/v1/tickets/t-ben").body.at("reason").at("code"),
             Catch::Contains("lease"));
  CHECK(cluster.get(1, "/v1/tickets/t-ana").body.at("state") == "waiting");
}

TEST_CASE("1,000 long polls and sockets vanish, and every watcher is freed") {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  test_cluster cluster{{.config = duel_config, .nodes = 1}};
  const auto descriptors = [&] {
    const auto folder = "/proc/" + std::to_string(cluster.node(0).process().pid()) + "/fd";
    return std::distance(std::filesystem::directory_iterator{folder}, {});
  };
  const json version = cluster.post(0, "/v1/tickets", duel_ticket("ana")).body.at("version");
  const std::string poll =
      request_text("GET", "/v1/tickets/t-ana?wait=300&after_version=" + version.dump());

  constexpr std::size_t each = 1000;
  std::list<tcp_client> pollers;
  std::list<socket_client> sockets;
  while (pollers.size() < each) {
    pollers.emplace_back(port_of(cluster, 0)).send(poll);
    sockets.emplace_back(port_of(cluster, 0), opcode::binary)
        .send({{"op", "follow"}, {"body", {{"ticket", "t-ana"}}}});
  }
  REQUIRE(eventually([&] { return count_at(cluster, 0, "watchers") == 2 * each; }));
  CHECK(count_at(cluster, 0, "long_polls") == each);

  pollers.clear();
  sockets.clear();
  CHECK(eventually([&] { return count_at(cluster, 0, "watchers") == 0; }));
  CHECK(count_at(cluster, 0, "long_polls") == 0);
  CHECK(eventually([&] { return descriptors() < 100; }));
  CHECK(cluster.get(0, "/v1/tickets/t-ana").body.at("state") == "waiting");
}

}  // namespace
}  // namespace greenroom
