#include <absl/strings/ascii.h>

#include "playing.hpp"
#include "tests/processes/tokens.hpp"
#include "tests/support/join_token.hpp"
#include "tests/support/places.hpp"

namespace greenroom {
namespace {

using variables = std::map<std::string, std::string>;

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
  CHECK(statuses_with(minted({"--role=operator"}, with_secret(std::string(32, 'a')))) ==
        std::vector{200, 401, 401, 401});
  CHECK(statuses_with(minted({"--role=player", "--player=eve", "--rating=1500"})) ==
        std::vector{200, 403, 404, 403});
  CHECK(statuses_with(minted({"--role=server", "--match=m1-1"})) ==
        std::vector{200, 403, 403, 403});
  CHECK(statuses_with(minted({"--role=backend"})) == std::vector{200, 201, 200, 403});
  CHECK(statuses_with(minted({"--role=operator"})) == std::vector{200, 200, 200, 200});

  cluster.token = minted({"--role=operator", "--ttl=1s"});
  CHECK(eventually([&] { return cluster.get(0, "/v1/cluster").status == 401; }));
}

TEST_CASE(
    "two players play with tokens from a login service, and no log holds a secret or a token") {
  const variables login{{"GREENROOM_PLAYER_SECRET", "what only the login service is given"}};
  variables both = with_secret();
  both.insert(*login.begin());
  test_cluster cluster{
      {.config = std::string{duel_config} + "ready_check = '1m'\nsame = ['league']",
       .nodes = 2,
       .flags = {"--log-level=trace"},
       .environment = both}};
  const auto token_for = [&](const std::string& player) {
    return minted({"--role=player", "--player=" + player, R"(--ratings={"duel": 1234})",
                   R"(--attributes={"league": "tin"})"},
                  login);
  };
  cluster.token = token_of(client_role::cluster_operator, {}, login.begin()->second);
  CHECK(cluster.get(0, "/v1/cluster").status == 401);

  socket_client ana{port_of(cluster, 0), opcode::binary};
  CHECK(ana.call("hello", {{"token", token_for("ana")}})["body"]["role"] == "player");
  insist_on(ana, "create_ticket", R"({"id": "a", "mode": "duel", "attributes": {"league": "gold"},
                                     "players": [{"rating": 3000, "data": "mine"}]})"_json);
  cluster.token = token_for("ben");
  CHECK(cluster.post(1, "/v1/tickets", {{"id", "b"}, {"mode", "duel"}}).status == 201);

  const json offer = await_state(ana, "accepting").at("match");
  CHECK(offer == json{{"id", offer.at("id")}});
  const std::string match_path = "/v1/matches/" + offer.at("id").get<std::string>();
  CHECK_THAT(cluster.get(1, match_path).body.dump(), !Catch::Contains("ana"));
  const json answer{{"match_id", offer.at("id")}};
  CHECK(cluster.post(1, "/v1/tickets/a/accept", answer).status == 403);
  CHECK(cluster.post(1, "/v1/tickets/b/accept", answer).status == 200);
  insist_on(ana, "accept_ticket", {{"id", "a"}, {"match_id", offer.at("id")}});

  const json pushed = await_state(ana, "matched").at("match");
  CHECK(pushed.at("attributes") == json{{"league", "tin"}});
  CHECK_THAT(pushed.dump(), Catch::Contains("mine") && !Catch::Contains(R"("ticket_id":"b")"));
  CHECK_THAT(ended_ticket(cluster, 1, "b").dump(),
             Catch::Contains("ana") && !Catch::Contains("mine"));

  const std::string bens = std::exchange(cluster.token, "");
  const std::string join_token = pushed.at("you").at("join_token");
  const json claims = claims_of_join_token(join_token, cluster.get(1, "/v1/keys").body);
  CHECK(std::tie(claims.at("sub"), claims.at("match")) == std::tuple{"ana", offer.at("id")});

  for (const std::size_t node : {0, 1}) {
    for (const std::string& hidden : {both.at("GREENROOM_SECRET"), login.begin()->second,
                                      bens.substr(bens.rfind('.')), std::string{"eyJ"}}) {
      CHECK_THAT(cluster.node(node).log(), !Catch::Contains(hidden));
    }
  }
}

TEST_CASE("a player cannot choose a rating that comes from an attribute, or undo a signed one") {
  test_cluster cluster{
      {.config = std::string{duel_config} + "rating_from = 'skill'\nattributes.skill = 10",
       .nodes = 1,
       .environment = with_secret()}};
  const json on_ticket = R"({"id": "a", "mode": "duel", "attributes": {"skill": 40}})"_json;
  const json on_player =
      R"({"id": "b", "mode": "duel", "players": [{"attributes": {"skill": 40}}]})"_json;
  cluster.token = token_of(client_role::player, "ana");
  for (const json& ticket : {on_ticket, on_player}) {
    CHECK_THAT(cluster.post(0, "/v1/tickets", ticket).body.dump(),
               Catch::Contains("must be signed"));
  }
  CHECK(cluster.post(0, "/v1/tickets", {{"id", "a"}, {"mode", "duel"}}).status == 201);
  cluster.token =
      minted({"--role=player", "--player=ben", R"(--attributes={"skill": 25})"}, with_secret());
  CHECK(cluster.post(0, "/v1/tickets", on_player).status == 201);
  CHECK_THAT(ended_ticket(cluster, 0, "b").dump(), Catch::Contains(R"("rating":25)"));
}

TEST_CASE("a player's cancel of an unknown id stops that player's create, and nobody else's") {
  test_cluster cluster{
      {.config = "[modes.duel]\nwindow = false", .nodes = 1, .environment = with_secret()}};
  cluster.token = token_of(client_role::player, "eve");
  for (const std::string id : {"t-eve", "t-ana", "t-ben"}) {
    CHECK(cluster.erase(0, "/v1/tickets/" + id).status == 404);
  }
  CHECK(cluster.post(0, "/v1/tickets", duel_ticket("eve")).body["error"] == "id_in_use");
  cluster.token = token_of(client_role::player, "ana");
  CHECK(cluster.post(0, "/v1/tickets", duel_ticket("ana")).status == 201);
  cluster.token = token_of(client_role::backend);
  CHECK(cluster.post(0, "/v1/tickets", duel_ticket("ben")).status == 201);
}

TEST_CASE("every secret changes by rolling restarts, while tokens and join tokens keep working") {
  const std::string fresh = "32 other characters, for a change";
  const auto environment = [](const std::string& signs, const std::string& also) {
    return variables{{"GREENROOM_SECRET", signs},
                     {"GREENROOM_SECRET_ALSO", also},
                     {"GREENROOM_PLAYER_SECRET", "players: " + signs},
                     {"GREENROOM_PLAYER_SECRET_ALSO", also.empty() ? "" : "players: " + also}};
  };
  test_cluster cluster{{.config = "[modes.duel]\nwindow = false",
                        .nodes = 2,
                        .environment = environment(usual_secret, "")}};

  // After each restart, two players meet through different nodes, and one node vouches for the
  // other.
  int matches = 0;
  const auto roll_out = [&](const variables& next, const std::string& secret_in_use) {
    for (const std::size_t node : {0, 1}) {
      REQUIRE(cluster.node(node).stop() == 0);
      cluster.node(node).spec().environment = next;
      cluster.node(node).spec().environment["GREENROOM_JOURNAL"] = cluster.journal_url();
      cluster.node(node).start();
      cluster.node(node).wait_until_ready();

      const std::string number = std::to_string(++matches);
      cluster.token = token_of(client_role::backend, {}, secret_in_use);
      REQUIRE(cluster.post(0, "/v1/tickets", duel_ticket("ana" + number)).status < 300);
      cluster.token = token_of(client_role::player, "ben" + number, "players: " + secret_in_use);
      REQUIRE(cluster.post(1, "/v1/tickets", duel_ticket("ben" + number)).status < 300);
      for (const std::size_t signer : {0, 1}) {
        const json you = ended_ticket(cluster, signer, "t-ben" + number).at("match").at("you");
        const json keys = cluster.get(1 - signer, "/v1/keys").body;
        CHECK(claims_of_join_token(you.at("join_token"), keys)["sub"] == "ben" + number);
      }
    }
  };
  roll_out(environment(usual_secret, fresh), usual_secret);
  roll_out(environment(fresh, usual_secret), usual_secret);
  roll_out(environment(fresh, ""), fresh);

  cluster.token = token_of(client_role::backend);
  CHECK(cluster.get(0, "/v1/players/ana").status == 401);
  CHECK(cluster.get(0, "/v1/keys").body.at("keys").size() == 1);
}

TEST_CASE("a node refuses secrets that would not protect what they seem to") {
  const auto [given, says] = GENERATE(table<variables, std::string>({
      {variables{{"GREENROOM_SECRET", std::string(31, 'x')}}, "GREENROOM_SECRET is too short"},
      {variables{{"GREENROOM_SECRET", usual_secret}, {"GREENROOM_SECRET_ALSO", "x"}},
       "_ALSO is too short"},
      {variables{{"GREENROOM_SECRET", usual_secret}, {"GREENROOM_PLAYER_SECRET", "x"}},
       "PLAYER_SECRET is too short"},
      {variables{{"GREENROOM_PLAYER_SECRET", usual_secret}}, "need GREENROOM_SECRET"},
      {variables{{"GREENROOM_SECRET_ALSO", usual_secret}}, "need GREENROOM_SECRET"},
      {variables{{"GREENROOM_SECRET", usual_secret}, {"GREENROOM_PLAYER_SECRET", usual_secret}},
       "must differ"},
  }));
  const command_result result =
      run_greenroom({"serve", "--config", source_file("configs/duel.toml")}, given);
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, Catch::Contains(says));
}

TEST_CASE("a server's token is good for nothing at another cluster with the same secret") {
  const cluster_plan plan{.config = duel_config, .nodes = 1, .environment = with_secret()};
  test_cluster one{plan};
  test_cluster other{plan};
  const auto first_match_of = [](test_cluster& cluster) -> std::string {
    cluster.token = token_of(client_role::backend);
    for (const char* player : {"ana", "ben"}) cluster.post(0, "/v1/tickets", duel_ticket(player));
    return ended_ticket(cluster, 0, "t-ana").at("match").at("id");
  };
  const std::string ours = first_match_of(one);
  const std::string theirs = first_match_of(other);
  one.token = other.token = token_of(client_role::server, ours);
  const json result{{"ranks", {1, 2}}};

  CHECK(other.post(0, "/v1/matches/" + theirs + "/result", result).status == 403);
  CHECK(other.post(0, "/v1/matches/" + ours + "/result", result).status == 404);
  CHECK(one.post(0, "/v1/matches/" + ours + "/result", result).status == 200);
}

TEST_CASE("a password is not printed when its flag is mistyped") {
  const command_result result =
      run_greenroom({"serve", "--config=x", "--jornal", "etcd://ana:hunter2@127.0.0.1:1/g"});

  CHECK(result.status == 2);
  CHECK_THAT(result.errors, Catch::Contains("--jornal") && !Catch::Contains("hunter2"));
}

TEST_CASE("a reconnect with a wrong token changes nothing, and the right one then works") {
  test_cluster cluster{{.config = duel_config, .nodes = 2, .environment = with_secret()}};
  cluster.token = minted({"--role=player", "--player=ana", "--rating=1500"});
  json ticket = duel_ticket("ana");
  ticket["lease"] = 600;
  json before;
  {
    socket_client first{port_of(cluster, 0), opcode::binary};
    CHECK(first.call("hello", {{"token", cluster.token}})["status"] == 200);
    before = insist_on(first, "create_ticket", ticket)["body"];
  }

  socket_client again{port_of(cluster, 1), opcode::binary};
  const std::string wrong =
      minted({"--role=player", "--player=ana", "--rating=1500"}, with_secret(std::string(32, 'a')));
  CHECK(again.call("hello", {{"token", wrong}})["status"] == 401);
  CHECK(again.call("cancel_ticket", {{"id", "t-ana"}})["status"] == 401);
  CHECK(again.call("follow", {{"ticket", "t-ana"}})["status"] == 401);
  socket_client as_eve{port_of(cluster, 1), opcode::binary,
                       bearer(token_of(client_role::player, "eve"))};
  CHECK(insist_on(as_eve, "cancel_ticket", {{"id", "t-ana"}})["status"] == 403);
  CHECK(insist_on(as_eve, "follow", {{"ticket", "t-ana"}})["status"] == 403);

  CHECK(again.call("hello", {{"token", cluster.token}})["status"] == 200);
  const json after = insist_on(again, "follow", {{"ticket", "t-ana"}})["body"];
  CHECK(after.at("state") == "waiting");
  CHECK(after.at("version") == before.at("version"));
  cluster.token = token_of(client_role::backend);
  cluster.post(0, "/v1/tickets", duel_ticket("ben"));
  CHECK(await_state(again, "matched")["id"] == "t-ana");
}

TEST_CASE("a node with another secret does not join, and both sides say why") {
  test_cluster cluster{{.config = duel_config, .nodes = 1, .environment = with_secret()}};
  cluster.token = minted({"--role=operator"});
  local_server& stranger = cluster.add_node();
  stranger.spec().environment["GREENROOM_SECRET"] = "32 characters, but not the same ones";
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
  const std::string rebound = "GET /v1/cluster HTTP/1.1\r\nHost: game.example\r\n\r\n";
  CHECK(send_once(port_of(cluster, 0), rebound).status == 403);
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
      {flags{"token", "--role=player", "--player=ana", "--attributes=a=1"}, "--attributes takes"},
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
