#include <fmt/format.h>

#include "node/auth/credentials.hpp"
#include "playing.hpp"
#include "tests/processes/scripted_server.hpp"

namespace greenroom {
namespace {

constexpr const char* arena_secret = "a secret that the example server is never told";

/// Two nodes with a secret, and the example server. Players act with tokens of their own.
class example_arena {
public:
  example_arena() {
    REQUIRE(eventually([&] { return !server.output_so_far().empty(); }));
  }

  void queue(const std::string& player) {
    act_as({.role = client_role::player, .subject = player});
    const json ticket{{"id", "t-" + player}, {"mode", "arena"}, {"players", {{{"id", player}}}}};
    REQUIRE(cluster.post(0, "/v1/tickets", ticket).status / 100 == 2);
  }

  json ticket_once(const std::string& player, const std::string& state) {
    act_as({.role = client_role::player, .subject = player});
    json ticket;
    REQUIRE(eventually([&] {
      ticket = cluster.get(1, "/v1/tickets/t-" + player).body;
      return ticket.at("state") == state;
    }));
    return ticket;
  }

  void answer(const std::string& player, const std::string& word) {
    const json match = ticket_once(player, "accepting").at("match");
    REQUIRE_FALSE(match.contains("teams"));
    REQUIRE(cluster
                .post(1, fmt::format("/v1/tickets/t-{}/{}", player, word),
                      {{"player_id", player}, {"match_id", match.at("id")}})
                .status == 200);
  }

  /// Goes to the address that a player was told.
  static int visit(const json& match, const std::string& path, const json& join_token) {
    const json& server = match.at("server");
    return http_client{}
        .send({.method = "POST",
               .url = fmt::format("http://{}:{}{}", server.at("host").get<std::string>(),
                                  server.at("ports").at("game").dump(), path),
               .body = json{{"join_token", join_token}}.dump(),
               .timeout = 60s})
        .status;
  }

  void act_as(token_claims claims) {
    claims.expires = wall_now() + 1h;
    cluster.token = mint_token(arena_secret, claims);
  }

  reserved_port port;
  test_cluster cluster{{.config = fmt::format(R"([modes.arena]
strategy = "oldest_first"
ready_check = "5m"
allocator = {{ kind = "webhook", url = "http://{}/allocate", timeout = "1m" }}
backfill = true
ratings = "elo"
)",
                                              port.address()),
                        .nodes = 2,
                        .environment = {{"GREENROOM_SECRET", arena_secret}}}};
  running_command server{{greenroom_program(), "example-server", "--listen", port.address(),
                          "--url", cluster.url(1), "--game", "1s"}};
};

}  // namespace

TEST_CASE_METHOD(example_arena, "a match lives from its ready check to its ratings") {
  queue("ana");
  queue("dev");
  answer("ana", "accept");
  answer("dev", "decline");
  CHECK(ticket_once("dev", "cancelled").at("reason").at("code") == "declined");
  CHECK(cluster.get(0, "/v1/players/dev").body.at("cooldown") != nullptr);

  queue("ben");
  for (const char* player : {"ben", "ana"}) answer(player, "accept");
  const json match = ticket_once("ana", "matched").at("match");
  const std::string id = match.at("id");
  CHECK(match.at("server").at("id") == "game-" + id);
  const std::string pass = match.at("you").at("join_token");
  const std::string others_pass =
      ticket_once("ben", "matched").at("/match/you/join_token"_json_pointer);
  const std::string forged =
      pass.substr(0, pass.rfind('.')) + others_pass.substr(others_pass.rfind('.'));
  CHECK(visit(match, "/join", forged) == 403);

  // The game's one second does not begin until somebody joins.
  CHECK(visit(match, "/quit", others_pass) == 200);
  queue("cho");
  answer("cho", "accept");
  const json filled = ticket_once("cho", "matched").at("match");
  CHECK(filled.at("id") == id);
  CHECK(filled.at("server") == match.at("server"));
  CHECK(visit(filled, "/join", filled.at("you").at("join_token")) == 200);
  CHECK(visit(match, "/join", pass) == 200);

  act_as({client_role::backend});
  json closed;
  REQUIRE(eventually([&] {
    closed = cluster.get(0, "/v1/matches/" + id).body;
    return closed.at("state") == "closed";
  }));
  CAPTURE(closed);
  CHECK(closed.at("result").at("leavers") == json{"ben"});
  REQUIRE(closed.at("result").at("ratings").size() == 3);
  const bool has_won =
      closed.at("result").at("ranks").at(match.at("you").at("team") == "1" ? 0 : 1) == 1;
  const std::map<std::string, bool> gains{{"ana", has_won}, {"ben", false}, {"cho", !has_won}};
  for (const json& change : closed.at("result").at("ratings")) {
    const std::string player = change.at("id");
    CHECK((change.at("after") > change.at("before")) == gains.at(player));
    CHECK(cluster.get(1, "/v1/players/" + player).body.at("ratings").at("arena").at("rating") ==
          change.at("after"));
  }

  std::vector<std::string> story;
  const json feed = cluster.get(1, "/v1/events").body;
  for (const json& event : feed.at("events")) {
    const std::string type = event.at("type");
    if (!type.starts_with("ticket_")) story.push_back(type);
  }
  CHECK(story == std::vector<std::string>{"cooldown_started", "match_started", "player_left",
                                          "match_backfilled", "cooldown_started", "match_closed"});
}

TEST_CASE("a region without servers holds up no other, and its allocator's password stays hidden") {
  std::atomic<bool> has_servers = false;
  const scripted_server hook{[&](scripted_call& call) {
    const bool is_served = has_servers || json::parse(call.body).at("region") == "us";
    is_served ? call.reply(200, R"({"host": "192.0.2.7"})") : call.reply(200, '"' + call.target);
  }};
  test_cluster cluster{{.config = fmt::format(R"([modes.duel]
strategy = "oldest_first"
regions = ["eu", "us"]
allocator = {{ kind = "webhook", url = "http://u:hunter2@{}/?key=hunter2", timeout = "1m" }}
)",
                                              hook.address()),
                        .nodes = 1,
                        .flags = {"--log-level=debug"}}};
  const auto queue_pair = [&](const std::string& region) {
    for (const char* side : {"1", "2"}) {
      json ticket = duel_ticket(region + side);
      ticket["region"] = region;
      REQUIRE(cluster.post(0, "/v1/tickets", ticket).status / 100 == 2);
    }
  };
  const auto logged = [&] { return cluster.node(0).log(100'000); };

  queue_pair("eu");
  REQUIRE(eventually(
      [&] { return logged().find("the reply is not valid JSON") != std::string::npos; }));
  queue_pair("us");
  CHECK(ended_ticket(cluster, 0, "t-us1").at("match").at("server").at("host") == "192.0.2.7");
  const json waiting = cluster.get(0, "/v1/tickets/t-eu1/explain").body;
  CHECK(waiting.at("ticket").at("state") != "matched");

  has_servers = true;
  const json served = ended_ticket(cluster, 0, "t-eu1");
  CHECK(served.at("state") == "matched");
  CHECK(served.at("waited") >= waiting.at("ticket").at("waited"));
  const std::string feed = cluster.get(0, "/v1/events").body.dump();
  CHECK_THAT(feed, Catch::Contains("server_unused"));
  for (const std::string& told :
       {logged(), waiting.dump(), feed, cluster.get(0, "/v1/overview").body.dump()}) {
    CHECK_THAT(told, !Catch::Contains("hunter2"));
  }
}

}  // namespace greenroom
