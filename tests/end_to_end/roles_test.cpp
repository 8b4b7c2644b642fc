// Every route and socket operation, under every role, at a real node.

#include <set>

#include <absl/strings/str_replace.h>

#include "node/api/operations.hpp"
#include "playing.hpp"
#include "tests/processes/tokens.hpp"
#include "tools/local/reserved_port.hpp"

namespace greenroom {
namespace {

constexpr const char* roles_config = R"(
[modes.duel]
window = false
backfill = true
ratings = "elo"

[modes.live]
kind = "hall"
)";

/// A call about Ana's things that can be repeated, with those beside backends who may make it.
/// What is not `for_backends` is for operators.
struct walked_call {
  std::string op;
  nlohmann::json body;
  std::set<std::string> also_for;
  int status = 200;  ///< For whoever may make it.
  bool for_backends = true;
};

/// Ana has played Ben, and is now the master of a hall and the leader of a party.
struct world_of_ana {
  explicit world_of_ana(std::vector<std::string> flags = {})
      : cluster{{.config = roles_config,
                 .nodes = 1,
                 .flags = std::move(flags),
                 .environment = with_secret()}} {
    cluster.token = token_of(client_role::backend);
    cluster.post(0, "/v1/tickets", duel_ticket("ana"));
    cluster.post(0, "/v1/tickets", duel_ticket("ben"));
    match = ended_ticket(cluster, 0, "t-ana").at("match").at("id");
    hall = cluster.post(0, "/v1/tickets", hall_ticket).body.at("hall").at("id");
    code = cluster.post(0, "/v1/parties", new_party).body.at("code");
  }

  [[nodiscard]] std::vector<walked_call> calls() const {
    const json none = json::object();
    const json answer{{"id", "t-ana"}, {"player_id", "ana"}, {"match_id", "m9-9"}};
    std::vector<walked_call> all{
        {"create_ticket", hall_ticket, {"ana"}},
        {"get_ticket", {{"id", "t-ana"}}, {"ana"}},
        {"cancel_ticket", {{"id", "t-ana"}}, {"ana"}, 409},
        {"accept_ticket", answer, {"ana"}, 409},
        {"decline_ticket", answer, {"ana"}, 409},
        {"explain_ticket", {{"id", "t-ana"}}, {"ana"}},
        {"get_player", {{"id", "ana"}}, {"ana"}},
        {"get_match", {{"id", match}}, {"ana", "ben", "its server"}},
        {"leave_match",
         {{"id", match}, {"player_id", "ana"}, {"ticket_id", "t9"}},
         {"its server"},
         409},
        {"set_backfill", {{"id", match}, {"open", false}}, {"its server"}},
        {"report_result", {{"id", match}, {"ranks", {1, 2, 3}}}, {"its server"}, 400},
        {"get_hall", {{"id", hall}}, {"ana"}},
        {"start_hall", {{"id", hall}, {"player_id", "ana"}, {"round", 9}}, {"ana"}, 409},
        {"remove_from_hall",
         {{"id", hall}, {"player_id", "ana"}, {"target_id", "cy"}, {"version", 9}},
         {"ana"}},
        {"update_hall", {{"id", hall}, {"player_id", "ana"}, {"locked", true}}, {"ana"}},
        {"update_hall_member", {{"id", hall}, {"player_id", "ana"}, {"ready", true}}, {"ana"}},
        {"create_party", new_party, {"ana"}},
        {"join_party", {{"code", code}, {"player", "ana"}, {"lease", 0}}, {"ana"}},
        {"get_party", {{"id", "p"}}, {"ana"}},
        {"update_party", {{"id", "p"}, {"player_id", "ana"}, {"leader", "ana"}}, {"ana"}},
        {"update_party_member", {{"id", "p"}, {"player_id", "ana"}, {"ready", true}}, {"ana"}},
        {"remove_from_party",
         {{"id", "p"}, {"player_id", "ana"}, {"target_id", "cy"}, {"version", 9}},
         {"ana"}},
        {"follow", {{"party", "p"}}, {"ana"}},
        {"follow", {{"ticket", "t-ana"}}, {"ana"}},
        {"follow", {{"player", "ana"}}, {"ana"}},
        {"follow", {{"match", match}}, {"ana", "ben", "its server"}},
        {"follow", {{"hall", hall}}, {"ana"}},
        {"unfollow", {{"player", "ana"}}, {"ana"}},
        {"get_events", none},
        {"get_queues",
         none,
         {"ana", "ben", "eve", "a player named like the match", "a server named like ana",
          "another server", "its server"}},
        {"set_queue", {{"mode", "duel"}, {"state", "open"}}, {}, 200, false},
        {"list_tickets", none},
        {"ban_player", {{"id", "ana"}, {"modes", {"duel"}}}},
        {"unban_player", {{"id", "ana"}}},
        {"set_cooldown", {{"id", "ana"}, {"for", 60}}},
        {"lift_cooldown", {{"id", "ana"}}},
        {"get_history", {{"id", "ana"}}},
        {"erase_player", {{"id", "nobody"}}},
        {"export_ratings", {{"mode", "duel"}}},
        {"import_ratings", {{"mode", "duel"}, {"players", json::array()}}}};
    for (const char* op : {"get_cluster", "get_quality", "get_overview", "get_rules"}) {
      all.push_back({op, none, {}, 200, false});
    }
    all.push_back({"apply_rules", {{"text", "[modes.other]"}, {"version", 99}}, {}, 409, false});
    all.push_back({"drain", none, {}, 200, false});  // Last, since it ends the node's service.
    return all;
  }

  const json hall_ticket = R"({"id": "t-hall", "mode": "live", "private": true, "lease": 0,
                               "players": [{"id": "ana"}]})"_json;
  const json new_party = R"({"id": "p", "player": {"id": "ana"}})"_json;
  test_cluster cluster;
  std::string match;
  std::string hall;
  std::string code;
};

/// The call's status over each transport that has it.
std::set<int> statuses_of(const walked_call& call, std::uint16_t port, const std::string& token) {
  socket_client socket{port, opcode::binary};
  if (!token.empty()) socket.call("hello", {{"token", token}});
  std::set<int> statuses{insist_on(socket, call.op, call.body).at("status").get<int>()};

  const operation_spec& spec = *std::ranges::find(all_operations(), call.op, &operation_spec::op);
  if (spec.method.empty()) return statuses;
  json body = call.body;
  std::string path{spec.path};
  if (path.find("{id}") != std::string::npos) {
    const char* key = body.contains("id") ? "id" : "mode";
    path = absl::StrReplaceAll(path, {{"{id}", body.at(key).get<std::string>()}});
    body.erase(key);
  }
  path = absl::StrReplaceAll(path, {{"{player}", "ana"}});
  const std::string request =
      request_text(spec.method, path, body.empty() ? "" : body.dump(), bearer(token));
  int status = 0;
  REQUIRE(eventually([&] { return (status = send_once(port, request).status) != 503; }));
  statuses.insert(status);
  return statuses;
}

TEST_CASE("every route and socket operation is held to its role, and to its owner") {
  const world_of_ana world;
  const std::vector<walked_call> calls = world.calls();
  for (const operation_spec& spec : all_operations()) {
    CAPTURE(spec.op);
    REQUIRE(std::ranges::count(calls, spec.op, &walked_call::op) > 0);
  }

  const std::vector<std::pair<std::string, std::string>> callers{
      {"no token", ""},
      {"no valid token", token_of(client_role::cluster_operator, {}, "another secret")},
      {"eve", token_of(client_role::player, "eve")},
      {"ben", token_of(client_role::player, "ben")},
      {"ana", token_of(client_role::player, "ana")},
      {"a player named like the match", token_of(client_role::player, world.match)},
      {"a server named like ana", token_of(client_role::server, "ana")},
      {"another server", token_of(client_role::server, "m9-9")},
      {"its server", token_of(client_role::server, world.match)},
      {"backend", token_of(client_role::backend)},
      {"operator", token_of(client_role::cluster_operator)}};
  for (const walked_call& call : calls) {
    for (const auto& [name, token] : callers) {
      CAPTURE(call.op, call.body, name);
      const bool allowed = name == "operator" || (name == "backend" && call.for_backends) ||
                           call.also_for.contains(name);
      const int refused_as = name.starts_with("no ") ? 401 : 403;
      CHECK(statuses_of(call, port_of(world.cluster, 0), token) ==
            std::set{allowed ? call.status : refused_as});
    }
  }
}

TEST_CASE("a stranger who acts under their own name learns nothing of a hall or a ticket") {
  world_of_ana world;
  world.cluster.token = token_of(client_role::player, "eve");
  const std::string hall = "/v1/halls/" + world.hall;
  for (const api_reply& reply :
       {world.cluster.post(0, hall + "/start", {{"round", 1}}),
        world.cluster.post(0, hall + "/remove", {{"target_id", "ana"}, {"version", 9}}),
        world.cluster.post(0, hall + "/remove", {{"target_id", "eve"}, {"version", 9}}),
        world.cluster.post(0, "/v1/tickets/t-ana/decline", {{"match_id", world.match}}),
        world.cluster.post(0, "/v1/tickets", {{"id", "t-hall"}, {"mode", "duel"}}),
        world.cluster.get(0, hall + "?after_version=0"),
        world.cluster.erase(0, "/v1/tickets/t-ana"),
        world.cluster.erase(0, "/v1/tickets/t-hall")}) {
    CHECK_THAT(reply.body.dump(), !Catch::Contains("ana") && !Catch::Contains(R"("code")") &&
                                      !Catch::Contains(world.match));
  }
  world.cluster.token = token_of(client_role::player, "ana");
  CHECK(world.cluster.get(0, "/v1/tickets/t-hall").body.at("state") == "seated");
}

TEST_CASE("with an admin port, what is for operators is there and nowhere else") {
  const reserved_port admin;
  const world_of_ana world{{"--admin-listen=" + admin.address()}};
  const std::uint16_t admin_port = parse_address(admin.address()).port;
  const std::uint16_t public_port = port_of(world.cluster, 0);
  const std::string token = token_of(client_role::cluster_operator);

  for (const char* path : {"/", "/metrics"}) {
    CHECK(send_once(admin_port, request_text("GET", path)).status == 200);
    CHECK(send_once(public_port, request_text("GET", path, {}, bearer(token))).status == 404);
  }
  for (const walked_call& call : world.calls()) {
    CAPTURE(call.op);
    CHECK(statuses_of(call, admin_port, "") == std::set{401});
    CHECK(statuses_of(call, public_port, token) == std::set{call.for_backends ? call.status : 404});
    CHECK(statuses_of(call, admin_port, token) == std::set{call.status});
  }
}

}  // namespace
}  // namespace greenroom
