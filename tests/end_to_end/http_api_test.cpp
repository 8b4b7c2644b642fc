#include <future>

#include "playing.hpp"

namespace greenroom {
namespace {

TEST_CASE("two players meet through two nodes, and a third node knows all about it") {
  const test_cluster cluster{{.config = duel_config}};
  json ana = duel_ticket("ana");
  ana["players"][0]["data"] = R"({"skin": 7, "title": "<b>é</b>\n"})"_json;
  const api_reply created = cluster.post(0, "/v1/tickets", ana);
  CHECK(created.body.at("state") == "waiting");
  CHECK(cluster.get(2, "/v1/players/ana").body.at("ticket").at("id") == "t-ana");

  auto poll = std::async([&] {
    return cluster.get(
        2, "/v1/tickets/t-ana?wait=50&after_version=" + created.body.at("version").dump());
  });
  REQUIRE(eventually([&] { return count_at(cluster, 2, "long_polls") == 1; }));
  cluster.post(1, "/v1/tickets", duel_ticket("ben", 1520));
  CHECK(poll.get().body.at("version") > created.body.at("version"));

  const json match = without_join_tokens(ended_ticket(cluster, 2, "t-ana").at("match"));
  CHECK(match.at("state") == "playing");
  std::map<std::string, json> seats;
  for (const json& team : match.at("teams")) {
    seats[team.at("players").at(0).at("id")] = team.at("players").at(0);
  }
  CHECK(seats["ana"].at("data") == ana["players"][0]["data"]);
  CHECK(seats["ben"] == R"({"id": "ben", "ticket_id": "t-ben", "rating": 1520})"_json);
  CHECK(without_join_tokens(ended_ticket(cluster, 0, "t-ben").at("match")) == match);
  const std::string id = match.at("id");
  CHECK(without_join_tokens(cluster.get(1, "/v1/matches/" + id).body) == match);

  const json player = cluster.get(0, "/v1/players/ana").body;
  CHECK(player.at("ticket").is_null());
  CHECK(without_join_tokens(player.at("last_match")) == match);

  const api_reply late = cluster.erase(1, "/v1/tickets/t-ana");
  CHECK(late.status == 409);
  CHECK(late.body.at("error") == "too_late");
}

TEST_CASE("a write can be repeated at any node, and a conflict is named") {
  const test_cluster cluster{{.config = duel_config, .nodes = 2}};
  const auto error_of = [](const api_reply& reply) {
    return std::to_string(reply.status) + ' ' + reply.body.value("error", "");
  };
  CHECK(cluster.post(0, "/v1/tickets", duel_ticket("ana")).status == 201);
  CHECK(cluster.post(1, "/v1/tickets", duel_ticket("ana")).status == 200);
  CHECK(error_of(cluster.post(1, "/v1/tickets", duel_ticket("ana", 900))) == "409 id_in_use");

  json second = duel_ticket("ana");
  second.erase("id");
  const api_reply busy = cluster.post(1, "/v1/tickets", second);
  CHECK(error_of(busy) == "409 player_busy");
  CHECK(busy.body.at("details").at("ticket_id") == "t-ana");

  for (const std::size_t node : {1, 0}) {
    const api_reply cancelled = cluster.erase(node, "/v1/tickets/t-ana");
    CHECK(cancelled.status == 200);
    CHECK(cancelled.body.at("state") == "cancelled");
    CHECK(cancelled.body.at("reason").contains("code"));
  }
  const std::string minted = cluster.post(0, "/v1/tickets", second).body.at("id");
  CHECK(cluster.get(1, "/v1/tickets/" + minted).body.at("state") == "waiting");

  CHECK(error_of(cluster.erase(0, "/v1/tickets/t-ben")) == "404 unknown_ticket");
  CHECK(error_of(cluster.post(1, "/v1/tickets", duel_ticket("ben"))) == "409 id_in_use");
  CHECK(error_of(cluster.get(0, "/v1/tickets/t-ben")) == "404 unknown_ticket");
  CHECK(error_of(cluster.get(0, "/v1/matches/m9")) == "404 unknown_match");
  CHECK(error_of(cluster.get(0, "/v1/halls/h9")) == "404 unknown_hall");
}

TEST_CASE("a long poll that sees no change ends with the ticket as it is") {
  const test_cluster cluster{{.config = duel_config, .nodes = 1}};
  const json version = cluster.post(0, "/v1/tickets", duel_ticket("ana")).body.at("version");
  const auto started = std::chrono::steady_clock::now();
  const api_reply polled =
      cluster.get(0, "/v1/tickets/t-ana?wait=0.3&after_version=" + version.dump());
  CHECK(std::chrono::steady_clock::now() - started >= 290ms);
  CHECK(polled.status == 200);
  CHECK(polled.body.at("version") == version);
}

TEST_CASE("curl needs no Content-Type, and any text can be an id") {
  const test_cluster cluster{{.config = duel_config, .nodes = 1}};
  const std::string id = "a/b c?d#é%\"\n";
  const json created =
      json::parse(run_tool({"/usr/bin/curl", "-s", "--noproxy", "*", "--retry", "9", "--fail", "-d",
                            duel_ticket(id).dump(), cluster.url(0) + "/v1/tickets"}));
  CHECK(created.at("id") == "t-" + id);
  CHECK(cluster.get(0, "/v1/players/" + escape_for_url(id)).body.at("ticket").at("id") ==
        "t-" + id);
  CHECK(cluster.erase(0, "/v1/tickets/t-" + escape_for_url(id)).body.at("state") == "cancelled");
}

TEST_CASE("bad input gets an error that names the field, and changes nothing") {
  const test_cluster cluster{{.config = duel_config, .nodes = 1}};
  for (const auto& [patch, field] : std::map<std::string, std::string>{
           {R"({"mode": "chess"})", "mode"},
           {R"({"region": "mars"})", "region"},
           {R"({"priority": 1})", "priority"},
           {R"({"players": [{"id": "ana"}]})", "players[0].rating"},
           {R"({"players": [{"id": "ana", "rating": "high"}]})", "players[0].rating"},
           {R"({"players": [{"id": "ana", "rating": 1}, {"id": "ben", "rating": 1}]})",
            "players"}}) {
    json request = duel_ticket("ana");
    request.merge_patch(json::parse(patch));
    const api_reply refused = cluster.post(0, "/v1/tickets", request);
    CAPTURE(patch, refused.body);
    CHECK(refused.status == 400);
    CHECK(refused.body.at("details").at("field") == field);
  }
  const std::uint16_t port = port_of(cluster, 0);
  CHECK(send_once(port, request_text("POST", "/v1/tickets", R"({"id": "t-ana")")).status == 400);
  CHECK(send_once(port, request_text("POST", "/v1/tickets", std::string(2 << 20, ' '))).status ==
        413);

  CHECK(cluster.get(0, "/v1/cluster").body.at("queues").at(0).at("waiting") == 0);
  CHECK(cluster.post(0, "/v1/tickets", duel_ticket("ana")).status == 201);
}

TEST_CASE("the most extreme ratings are matched or refused, and harm no node") {
  const test_cluster cluster{{.config = "[modes.duel]", .nodes = 1}};
  int players = 0;
  for (const double rating : {0x1p64, -0x1p64, 0x1p63, 0x1p31, -0x1p31, 5e-324, -0.5}) {
    CAPTURE(rating);
    const std::string first = std::to_string(++players);
    if (cluster.post(0, "/v1/tickets", duel_ticket(first, rating)).status == 400) continue;
    cluster.post(0, "/v1/tickets", duel_ticket(std::to_string(++players), rating));
    const json match = ended_ticket(cluster, 0, "t-" + first).at("match");
    CHECK(match.at("teams").at(0).at("players").at(0).at("rating").get<double>() == rating);
  }
  CHECK(cluster.get(0, "/readyz").body.at("ready") == true);
}

}  // namespace
}  // namespace greenroom
