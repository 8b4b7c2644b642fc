// History and erasure, at real nodes.

#include "playing.hpp"
#include "tests/processes/test_postgres.hpp"
#include "tests/processes/tokens.hpp"
#include "tools/local/local_etcd.hpp"

namespace greenroom {
namespace {

constexpr const char* forgetful_config = R"(
retention = "2s"
[modes.duel]
strategy = "oldest_first"
[modes.brief]
strategy = "oldest_first"
match_timeout = "100ms"
[modes.rated]
strategy = "oldest_first"
ratings = "elo"
)";

/// Returns the match's route.
std::string duel_at(const test_cluster& cluster, const std::string& one, const std::string& other,
                    const std::string& mode = "duel") {
  for (const std::string& player : {one, other})
    REQUIRE(cluster.post(0, "/v1/tickets", solo_ticket(mode, player)).status / 100 == 2);
  return "/v1/matches/" +
         ended_ticket(cluster, 0, "t-" + one).at("match").at("id").get<std::string>();
}

void await_forgetting(const test_cluster& cluster) {
  REQUIRE(eventually(
      [&] { return count_at(cluster, 0, "tickets") + count_at(cluster, 0, "events") == 0; }));
}

}  // namespace

TEST_CASE(
    "by default, what the ledger has forgotten is read from history, at any node and after a "
    "restart") {
  test_cluster cluster{{.config = forgetful_config, .nodes = 2, .environment = with_secret()}};
  const std::string backend = cluster.token = token_of(client_role::cluster_operator);
  const std::string start =
      "/v1/events?cursor=" + cluster.get(0, "/v1/events").body.at("next").get<std::string>();
  const std::string match = duel_at(cluster, "ana", "ben");
  const json events = cluster.get(0, start).body;
  CHECK(cluster.get(1, "/v1/players/ana/history").body["tickets"].size() == 1);
  await_forgetting(cluster);
  cluster.node(0).kill();
  cluster.node(0).start();

  CHECK(cluster.get(1, start).body == events);
  CHECK(cluster.get(0, match).body["state"] == "closed");
  const api_reply late =
      cluster.post(1, match + "/result", {{"ranks", {1, 1}}, {"data", {{"map", "ice"}}}});
  CHECK(late.body["result"]["late"] == true);
  CHECK(cluster.get(0, "/v1/players/ben/history?since=2020-01-01").body["matches"][0] == late.body);
  CHECK(cluster.get(0, "/v1/players/ben/history?since=2999-01-01T00:00:00+01:00")
            .body["tickets"]
            .empty());
  CHECK(cluster.get(0, "/v1/players/ben/history?since=yesterday").body["details"]["field"] ==
        "since");
  CHECK_THAT(run_greenroom({"player", "ana", "--url", cluster.url(1)}, with_secret()).output,
             Catch::Contains("t-ana") && Catch::Contains("drew"));

  cluster.token = token_of(client_role::player, "ana");
  const json own = cluster.get(0, match).body;
  CHECK(own.at("you").size() == 1);
  CHECK_FALSE(own.at("result").contains("data"));
  CHECK(cluster.get(0, "/v1/players/ana/history").status == 403);
  CHECK(cluster.erase(0, "/v1/players/ana").status == 403);
  cluster.token = token_of(client_role::player, "eve");
  CHECK(cluster.get(0, match).status == 403);

  cluster.token = backend;
  CHECK_THAT(
      run_greenroom({"player", "ana", "erase", "--url", cluster.url(1)}, with_secret()).output,
      Catch::StartsWith("The player is"));
  REQUIRE(eventually([&] { return count_at(cluster, 0, "erasures") == 0; }));
  CHECK(cluster.get(0, "/v1/players/ana/history").body["tickets"].empty());
  CHECK_THAT(cluster.get(0, start).body.dump(), !Catch::Contains("ana") && Catch::Contains("ben"));
}

TEST_CASE("a result for a match that has timed out is recorded, whenever it comes") {
  const test_cluster cluster{{.config = forgetful_config, .nodes = 1}};
  const std::string match = duel_at(cluster, "ana", "ben", "brief");
  REQUIRE(eventually([&] { return cluster.get(0, match).body["state"] == "closed"; }));
  const api_reply told = cluster.post(0, match + "/result", {{"ranks", {1, 2}}});
  CHECK_THAT(told.body.dump(),
             Catch::Contains("History has recorded it") || Catch::Contains(R"("late":true)"));
  await_forgetting(cluster);
  CHECK(cluster.get(0, match).body["result"]["ranks"] == json{1, 2});
}

TEST_CASE(
    "a backend voids a match that only history has, at any node, and its ratings go back once") {
  const test_cluster cluster{{.config = forgetful_config, .nodes = 2}};
  const auto rating = [&] {
    return cluster.get(0, "/v1/players/ana").body["ratings"]["rated"]["rating"];
  };
  const std::string match = duel_at(cluster, "ana", "ben", "rated");
  REQUIRE(cluster.post(0, match + "/result", {{"ranks", {1, 2}}}).status == 200);
  await_forgetting(cluster);
  REQUIRE(rating() != 1500);

  for (const std::size_t node : {1, 0}) {
    CHECK(cluster.post(node, match + "/result", {{"void", true}}).body["result"]["void"] == true);
    CHECK(rating() == 1500);
  }
  const json past = cluster.get(1, "/v1/players/ana/history").body;
  CHECK(past["matches"][0]["result"]["void"] == true);
}

TEST_CASE("on etcd, matching goes on while history's PostgreSQL is down, and history catches up") {
  const local_etcd etcd{etcd_program()};
  test_postgres postgres{postgres_root()};
  test_cluster cluster{{.config = forgetful_config,
                        .nodes = 1,
                        .journal = etcd.journal_url(),
                        .environment = {{"GREENROOM_HISTORY", postgres.journal_url()}}}};
  const auto history = [&] { return cluster.get(0, "/v1/cluster").body.at("history"); };
  duel_at(cluster, "ana", "ben");
  postgres.kill();
  const std::string match = duel_at(cluster, "cat", "dan");
  REQUIRE(eventually([&] { return history()["state"] == "down"; }));
  await_forgetting(cluster);
  CHECK(cluster.call_once(0, "GET", match).status == 503);
  CHECK_THAT(cluster.get(0, "/metrics").body, Catch::Contains("greenroom_cluster_history_down 1"));
  CHECK_THAT(run_greenroom({"status", "--url", cluster.url(0)}).output,
             Catch::Contains("history is down"));
  CHECK(cluster.erase(0, "/v1/players/cat").body["complete"] == false);

  postgres.start();
  REQUIRE(eventually(
      [&] { return history()["state"] == "writing" && count_at(cluster, 0, "erasures") == 0; }));
  CHECK(history()["lost_events"] == 0);
  CHECK_THAT(cluster.get(0, match).body.dump(), Catch::Contains("dan") && !Catch::Contains("cat"));
  CHECK_THAT(cluster.node(0).log(), !Catch::Contains(postgres.password()));
}

TEST_CASE("with history off nothing is written, and a wrong --history is refused by name") {
  const test_cluster cluster{
      {.config = std::string{"history = false"} + forgetful_config, .nodes = 1}};
  const std::string match = duel_at(cluster, "ana", "ben");
  await_forgetting(cluster);
  CHECK(cluster.get(0, match).status == 404);
  CHECK(cluster.get(0, "/v1/players/ana/history").body["error"] == "no_history");
  CHECK_FALSE(
      std::filesystem::exists(cluster.journal_url().substr(std::size("sqlite:") - 1) + "-history"));

  for (const char* url : {"mysql://db", "sqlite:/no/such/folder/h.db", "sqlite:greenroom.db",
                          "postgres://a:hunter2@b@c/d"}) {
    const command_result refused = run_greenroom(
        {"serve", "--config", cluster.config_file(), "--listen", "127.0.0.1:0", "--history", url});
    CHECK(refused.status == 2);
    CHECK_THAT(refused.errors, Catch::Contains("--history") && !Catch::Contains("hunter2"));
  }
}

}  // namespace greenroom
