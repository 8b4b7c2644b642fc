// Parties and lobbies with no backend: every call here has a player's own token.

#include <catch2/catch.hpp>

#include "playing.hpp"
#include "tests/processes/tokens.hpp"

namespace greenroom {
namespace {

constexpr const char* friends_config = R"(
[modes.raid]
teams = 1
team_size = 3
ready_check = "1m"
ratings = "elo"

[modes.ladder]
team_size = 3
attributes = { skill = 0 }
rating_from = "skill"

[modes.custom]
kind = "hall"
teams = [{ name = "red", size = 2 }, { name = "blue", size = 2 }]
spectators = 1
require_ready = true
)";

/// A game that runs for one player, with a socket, and HTTP beside it.
class game_client {
public:
  game_client(const test_cluster& cluster, std::size_t node, const std::string& player,
              double rating)
      : port_{port_of(cluster, node)},
        header_{bearer(
            mint_token(usual_secret, {client_role::player, wall_now() + 1h, player, rating}))},
        socket{port_, opcode::text, header_} {}

  /// The body of the reply, which must be a success.
  json call(const std::string& op, const json& body = json::object()) {
    const json reply = insist_on(socket, op, body);
    CAPTURE(op, reply);
    REQUIRE(reply.at("status") < 300);
    return reply.at("body");
  }

  wire_response http(const std::string& method, const std::string& path, const json& body = {}) {
    wire_response reply;
    REQUIRE(eventually([&] {
      reply =
          send_once(port_, request_text(method, path, body.is_null() ? "" : body.dump(), header_));
      return reply.status != 503;
    }));
    return reply;
  }

  /// Such as "409 not_ready", or "200".
  std::string outcome_of(const std::string& method, const std::string& path,
                         const json& body = {}) {
    const wire_response reply = http(method, path, body);
    return std::to_string(reply.status) +
           (reply.status < 300 ? "" : " " + reply.body.value("error", ""));
  }

private:
  std::uint16_t port_;
  std::string header_;

public:
  socket_client socket;
};

struct three_friends {
  test_cluster cluster{{.config = friends_config, .nodes = 2, .environment = with_secret()}};
  game_client ana{cluster, 0, "ana", 1500};
  game_client ben{cluster, 1, "ben", 1510};
  game_client cal{cluster, 1, "cal", 1520};
  std::array<game_client*, 3> all{&ana, &ben, &cal};
  std::string code = ana.call("create_party", {{"id", "p7"}}).at("code");
};

}  // namespace

TEST_CASE_METHOD(
    three_friends,
    "three friends form a party, queue, accept, play, queue again, and open a custom game") {
  for (game_client* each : {&ben, &cal}) each->call("join_party", {{"code", code}});

  std::set<std::string> matches;
  for (const char* id : {"first", "second"}) {
    ana.call("create_ticket", {{"id", id}, {"mode", "raid"}, {"party", "p7"}});
    for (game_client* each : all) {
      const json offer = await_state(each->socket, "accepting");
      each->call("accept_ticket",
                 {{"id", offer.at("id")}, {"match_id", offer.at("match").at("id")}});
    }
    for (game_client* each : all) {
      const json match = await_state(each->socket, "matched").at("match");
      CHECK(match.at("you").contains("join_token"));
      matches.insert(match.at("id").get<std::string>());
    }
  }
  CHECK(matches.size() == 2);

  const json hall =
      ana.call("create_ticket", {{"mode", "custom"}, {"private", true}, {"party", "p7"}})
          .at("hall");
  const std::string path = "/v1/halls/" + hall.at("id").get<std::string>();
  CHECK(cal.outcome_of("PATCH", path + "/members/cal", {{"team", "spectators"}}) == "200");
  CHECK(ben.outcome_of("PATCH", path, {{"settings", "mine"}}) == "403 not_master");
  CHECK(ana.outcome_of("PATCH", path, {{"settings", {{"map", "ice"}}}}) == "200");
  CHECK(ana.outcome_of("PATCH", path + "/members/ben", {{"ready", true}}) == "403 forbidden");
  ana.call("update_hall_member", {{"id", hall.at("id")}, {"ready", true}});
  CHECK(ana.outcome_of("POST", path + "/start", {{"round", 1}}) == "409 not_ready");
  ben.call("update_hall_member", {{"id", hall.at("id")}, {"ready", true}, {"data", {{"hat", 3}}}});
  await_push(cal.socket, "ticket", [](const json& ticket) {
    return ticket.at("hall").at("members").at(1).contains("data");
  });
  CHECK(ana.outcome_of("POST", path + "/start", {{"round", 1}}) == "200");

  std::vector<std::string> sides;
  for (game_client* each : all) {
    const json match = await_state(each->socket, "matched").at("match");
    CHECK(match.at("settings") == json{{"map", "ice"}});
    CHECK(match.at("spectators").at(0).at("id") == "cal");
    CHECK(match.at("you").contains("join_token"));
    sides.push_back(match.at("you").at("team"));
  }
  CHECK(sides == std::vector<std::string>{"red", "blue", "spectators"});
}

TEST_CASE_METHOD(three_friends,
                 "a member brings only what is their own, and sees nobody else's rating") {
  const json bragging{
      {"rating", 9000}, {"attributes", {{"skill", 9000}}}, {"latency", {{"default", 20}}}};
  CHECK(ben.outcome_of("POST", "/v1/parties/join", {{"code", code}, {"player", {{"id", "cal"}}}}) ==
        "403 forbidden");
  CHECK(ben.outcome_of("POST", "/v1/parties/join", {{"code", code}, {"player", bragging}}) ==
        "200");
  CHECK(ben.http("PATCH", "/v1/parties/p7/members/ben", {{"rating", 9000}})
            .body["members"][1]["rating"] == 1510);
  CHECK(ana.outcome_of("PATCH", "/v1/parties/p7/members/ben", {{"roles", {"tank"}}}) ==
        "403 forbidden");
  CHECK(
      ana.http("GET", "/v1/players/ana").body["party"]["members"][1] ==
      json::parse(R"({"id": "ben", "state": "present", "ready": false, "roles": [], "data": {}})"));

  const wire_response cheating =
      ana.http("POST", "/v1/tickets", {{"mode", "ladder"}, {"party", "p7"}});
  CHECK(cheating.body["details"]["field"] == "attributes.skill");
  CHECK(cal.outcome_of("GET", "/v1/parties/p7") == "403 forbidden");
  CHECK(cal.outcome_of("POST", "/v1/tickets", {{"mode", "raid"}, {"party", "p7"}}) ==
        "403 forbidden");
  const json as_if_leaving = cal.http("POST", "/v1/parties/p7/remove", {{"version", 9}}).body;
  CHECK((as_if_leaving.at("members").empty() && !as_if_leaving.contains("code")));
  CHECK(cal.outcome_of("POST", "/v1/parties", {{"id", "_theirs"}}) == "403 forbidden");
}

TEST_CASE_METHOD(three_friends, "what is past a limit of a party or a lobby is refused") {
  const json hall = ana.call("create_ticket", {{"mode", "custom"}, {"private", true}}).at("hall");
  const std::string path = "/v1/halls/" + hall.at("id").get<std::string>();
  const auto text_of = [](std::size_t packed_bytes) { return std::string(packed_bytes - 3, 'x'); };
  for (const std::string& member :
       {path + "/members/ana", std::string{"/v1/parties/p7/members/ana"}}) {
    CHECK(ana.outcome_of("PATCH", member, {{"data", text_of(4096)}}) == "200");
    CHECK(ana.outcome_of("PATCH", member, {{"data", text_of(4097)}}) == "413 too_large");
  }
  CHECK(ana.outcome_of("PATCH", path, {{"settings", text_of(16384)}}) == "200");
  CHECK(ana.outcome_of("PATCH", path, {{"settings", text_of(16385)}}) == "413 too_large");
  const std::vector many(1000, std::string(100, 'b'));
  CHECK(ana.outcome_of("PATCH", "/v1/parties/p7/members/ana", {{"blocks", many}}) ==
        "400 invalid_request");
}

}  // namespace greenroom
