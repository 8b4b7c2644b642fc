#include <absl/strings/ascii.h>

#include "playing.hpp"

namespace greenroom {
namespace {

using variables = std::map<std::string, std::string>;

variables with_secret(const std::string& secret = "32 characters that nobody guesses") {
  return {{"GREENROOM_SECRET", secret}};
}

std::string minted(std::vector<std::string> flags, const variables& environment = with_secret()) {
  flags.insert(flags.begin(), "token");
  const command_result result = run_greenroom(flags, environment);
  REQUIRE(result.status == 0);
  return std::string{absl::StripAsciiWhitespace(result.output)};
}

TEST_CASE("with a secret, the API needs a token of the right role, and health checks need none") {
  test_cluster cluster{{.config = duel_config, .nodes = 2, .environment = with_secret()}};
  const auto statuses_with = [&](const std::string& token) {
    cluster.token = token;
    return std::vector{cluster.get(0, "/healthz").status,
                       cluster.post(0, "/v1/tickets", duel_ticket("ana")).status,
                       cluster.get(1, "/v1/tickets/t-ana").status,
                       cluster.get(1, "/v1/cluster").status};
  };
  CHECK(statuses_with("") == std::vector{200, 401, 401, 401});
  CHECK(statuses_with(minted({"--role=operator"}, with_secret("another"))) ==
        std::vector{200, 401, 401, 401});
  CHECK(statuses_with(minted({"--role=player", "--player=ana", "--rating=1500"})) ==
        std::vector{200, 403, 403, 403});
  CHECK(statuses_with(minted({"--role=server", "--match=m1-1"})) ==
        std::vector{200, 403, 403, 403});
  CHECK(statuses_with(minted({"--role=backend"})) == std::vector{200, 201, 200, 403});
  CHECK(statuses_with(minted({"--role=operator"})) == std::vector{200, 200, 200, 200});

  cluster.token = minted({"--role=operator", "--ttl=1s"});
  CHECK(eventually([&] { return cluster.get(0, "/v1/cluster").status == 401; }));
  CHECK_THAT(cluster.node(0).log(), !Catch::Contains(with_secret().begin()->second));
}

TEST_CASE("a reconnect with a wrong token changes nothing, and the right one then works") {
  test_cluster cluster{{.config = duel_config, .nodes = 2, .environment = with_secret()}};
  cluster.token = minted({"--role=backend"});
  json before;
  {
    socket_client first{port_of(cluster, 0), opcode::binary};
    CHECK(first.call("hello", {{"token", cluster.token}})["status"] == 200);
    before = insist_on(first, "create_ticket", duel_ticket("ana"))["body"];
  }

  socket_client again{port_of(cluster, 1), opcode::binary};
  const std::string wrong = minted({"--role=backend"}, with_secret("another"));
  CHECK(again.call("hello", {{"token", wrong}})["status"] == 401);
  CHECK(again.call("cancel_ticket", {{"id", "t-ana"}})["status"] == 401);
  CHECK(again.call("follow", {{"ticket", "t-ana"}})["status"] == 401);

  CHECK(again.call("hello", {{"token", cluster.token}})["status"] == 200);
  const json after = insist_on(again, "follow", {{"ticket", "t-ana"}})["body"];
  CHECK(after.at("state") == "waiting");
  CHECK(after.at("version") == before.at("version"));
  cluster.post(0, "/v1/tickets", duel_ticket("ben"));
  CHECK(await_state(again, "matched")["id"] == "t-ana");
}

TEST_CASE("a node with another secret does not join, and both sides say why") {
  test_cluster cluster{{.config = duel_config, .nodes = 1, .environment = with_secret()}};
  cluster.token = minted({"--role=operator"});
  local_server& stranger = cluster.add_node();
  stranger.spec().environment = with_secret("32 characters, but not the same ones");
  stranger.start();

  for (local_server* node : {&cluster.node(0), &stranger}) {
    CHECK(eventually([&] { return node->log().find("GREENROOM_SECRET") != std::string::npos; }));
  }
  CHECK(cluster.get(0, "/v1/cluster").body.at("nodes").size() == 1);
}

TEST_CASE("without a secret, a page of another origin can neither write nor open a socket") {
  const test_cluster cluster{{.config = duel_config, .nodes = 1}};
  const std::string origin = "Origin: https://example.com\r\n";
  const std::string write = request_text("POST", "/v1/tickets", duel_ticket("ana").dump(), origin);
  CHECK(send_once(port_of(cluster, 0), write).status == 403);
  CHECK(socket_client{port_of(cluster, 0), opcode::text, origin}.upgrade().status == 403);
  CHECK(cluster.get(0, "/v1/tickets/t-ana").status == 404);
}

TEST_CASE("the operators' commands mint a token from the secret, or take one") {
  const test_cluster cluster{{.config = duel_config, .nodes = 1, .environment = with_secret()}};
  const std::string url = "--url=" + cluster.url(0);
  CHECK(run_greenroom({"status", url}, with_secret()).status == 0);
  CHECK(run_greenroom({"status", url, "--token", minted({"--role=operator"})}).status == 0);

  const command_result without = run_greenroom({"status", url});
  CHECK(without.status == 1);
  CHECK_THAT(without.errors, Catch::Contains("set GREENROOM_SECRET"));
  const command_result lesser =
      run_greenroom({"drain", url}, {{"GREENROOM_TOKEN", minted({"--role=backend"})}});
  CHECK(lesser.status == 1);
  CHECK_THAT(lesser.errors, Catch::Contains("needs the role operator"));
}

TEST_CASE("token refuses what would make a useless token") {
  using flags = std::vector<std::string>;
  const auto [given, says] = GENERATE(table<flags, std::string>({
      {flags{"token"}, "--role is required"},
      {flags{"token", "--role=admin"}, "admin"},
      {flags{"token", "--role=player"}, "needs --player"},
      {flags{"token", "--role=operator", "--player=ana"}, "no other role"},
      {flags{"token", "--role=server"}, "needs --match"},
      {flags{"token", "--role=player", "--player=ana", "--rating=nan"}, "--rating"},
      {flags{"token", "--role=backend", "--ttl=60"}, "--ttl"},
      {flags{"token", "--role=backend"}, "GREENROOM_SECRET"},
  }));
  const command_result result = run_greenroom(given);
  CHECK(result.status == 2);
  CHECK(result.output.empty());
  CHECK_THAT(result.errors, Catch::Contains(says));
}

}  // namespace
}  // namespace greenroom
