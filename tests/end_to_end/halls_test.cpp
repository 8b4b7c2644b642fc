#include "playing.hpp"

namespace greenroom {
namespace {

constexpr const char* hall_config = R"(
wrong_codes = { per_player = 2, within = "1h" }

[modes.live]
kind = "hall"
size = 2
min_stay = "1h"
code_length = 8
allow.build.except = ["1.4"]
)";

json hall_ticket(const std::string& player, const std::string& idol, const json& way_in) {
  json ticket{{"id", "t-" + player}, {"players", {{{"id", player}, {"idols", {idol}}}}}};
  ticket.update(way_in);
  return ticket;
}

std::pair<int, std::string> refusal_in(const api_reply& reply) {
  return {reply.status, reply.body.value("error", "")};
}

}  // namespace

TEST_CASE("halls of both kinds work over HTTP, at any node") {
  using refused = std::pair<int, std::string>;
  test_cluster cluster{{.config = hall_config, .nodes = 2}};
  const auto enter = [&](std::size_t node, const char* player, const char* idol,
                         const json& way_in) {
    return cluster.post(node, "/v1/tickets", hall_ticket(player, idol, way_in));
  };

  enter(0, "ana", "subaru", {{"mode", "live"}});
  REQUIRE(
      eventually([&] { return cluster.get(1, "/v1/tickets/t-ana").body["state"] == "seated"; }));
  CHECK(refusal_in(cluster.erase(1, "/v1/tickets/t-ana")) == refused{409, "too_early"});
  enter(1, "ben", "mao", {{"mode", "live"}});
  CHECK(ended_ticket(cluster, 0, "t-ana")["match"]["teams"][0]["players"][1]["idol"] == "mao");

  const json hall = enter(0, "cal", "rei", {{"mode", "live"}, {"private", true}}).body.at("hall");
  const std::string path = "/v1/halls/" + hall.at("id").get<std::string>();
  const std::string code = hall.at("code");
  REQUIRE(code.size() == 8);
  const json typed{{"code", code.substr(0, 4) + " - " + code.substr(4)}};
  CHECK(refusal_in(enter(1, "dee", "rei", typed)) == refused{409, "idol_taken"});
  const json of_old_build{{"code", code}, {"attributes", {{"build", "1.4"}}}};
  const api_reply turned_away = enter(1, "dee", "mao", of_old_build);
  CHECK(refusal_in(turned_away) == refused{400, "invalid_request"});
  CHECK_THAT(turned_away.body.at("message"), Catch::StartsWith(R"(attributes.build is "1.4")"));
  CHECK(enter(1, "dee", "mao", typed).body["state"] == "seated");
  CHECK(refusal_in(enter(1, "eve", "yuta", typed)) == refused{409, "hall_full"});
  for (const std::size_t node : {0, 1}) enter(node, "eve", "yuta", {{"code", "0000"}});
  CHECK(refusal_in(enter(0, "eve", "yuta", typed)) == refused{429, "rate_limited"});

  CHECK(cluster.post(1, path + "/start", {{"player_id", "dee"}, {"round", 1}}).status == 403);
  const api_reply match = cluster.post(1, path + "/start", {{"player_id", "cal"}, {"round", 1}});
  CHECK(match.status == 200);
  CHECK(ended_ticket(cluster, 0, "t-dee").at("match").at("id") == match.body.at("id"));
  for (const char* target : {"dee", "cal"}) {
    const json removal{{"player_id", "cal"}, {"target_id", target}, {"version", 9}};
    CHECK(cluster.post(0, path + "/remove", removal).status == 200);
  }
  CHECK(refusal_in(cluster.get(1, path)) == refused{404, "unknown_hall"});
}

}  // namespace greenroom
