#include <fmt/format.h>

#include "node/api/http_session.hpp"
#include "node/api/limits.hpp"
#include "node/api/socket_session.hpp"
#include "reading.hpp"
#include "tests/support/recording_gateway.hpp"

namespace greenroom {
namespace {

/// One session of each kind, before a gateway that the test answers for.
struct sessions {
  explicit sessions(std::string secret = {})
      : board{{.secret = std::move(secret), .clock = [this] { return now; }}, [] {}} {
    board.connect(&gateway);
  }

  /// The status of a request that is refused, or zero for one that reaches the gateway.
  unsigned request(std::string_view method, std::string_view target, std::string_view body = {}) {
    response = {};
    http.handle({.method = method, .target = target, .body = body, .authorization = authorization});
    board.flush();
    return response.status;
  }

  /// What the socket says at once, or null.
  json say(const json& frame) {
    socket.handle(frame.dump(), encoding::json);
    board.flush();
    return heard();
  }

  json heard() {
    const auto frame = socket.next_frame();
    if (!frame) return {};
    return frame->spoken == encoding::json ? json::parse(frame->bytes)
                                           : json::from_msgpack(frame->bytes);
  }

  template <class Operation>
  Operation next_call() {
    REQUIRE(gateway.calls.size() > 0);
    return std::get<Operation>(gateway.calls.take().operation);
  }

  std::string token_for(client_role role) const {
    return mint_token(board.access().secret, {role, now + 1h});
  }

  json hello(const std::string& token) {
    return say({{"id", 1}, {"op", "hello"}, {"body", {{"token", token}}}});
  }

  wall_time now{1000h};
  recording_gateway gateway;
  switchboard board;
  std::string authorization;
  http_response response;
  http_session http{board, [this](http_response given) { response = std::move(given); }};
  socket_session socket{board, board.access().identify(http_request{}), [] {}};
};

json message(const json& id, const std::string& op, const json& body = json::object()) {
  return {{"id", id}, {"op", op}, {"body", body}};
}

TEST_CASE("a path, its query and a body become one operation") {
  sessions node;
  node.request("GET", "/v1/tickets/a%2Fb%20%C3%A9+?after_version=3&wait=0.25");
  const auto poll = node.next_call<api::read>();
  CHECK(poll.what == subject{subject::kind::ticket, "a/b é+"});
  CHECK(poll.after_version == 3);
  CHECK(poll.wait == 250ms);

  node.request("GET", "/v1/halls/h1?after_version=0");
  CHECK(node.next_call<api::read>().wait == 30s);
  node.request("GET", "/v1/matches/m1?wait=5");
  CHECK_FALSE(node.next_call<api::read>().after_version);
  node.request("GET", "/v1/players/7");
  CHECK(node.next_call<api::read>().what == subject{subject::kind::player, "7"});
  node.request("DELETE", "/v1/tickets/t1");
  CHECK(node.next_call<api::cancel_ticket>().id == "t1");
  node.request("GET", "/v1/tickets/explain/explain");
  CHECK(node.next_call<api::explain_ticket>().id == "explain");

  node.request("POST", "/v1/halls/h1/start", R"({"player_id": "ana", "round": 2})");
  const auto start = node.next_call<api::start_hall>();
  CHECK(std::tie(start.hall, start.player, start.round) == std::tuple{"h1", "ana", 2U});
  node.request("POST", "/v1/halls/h1/remove", R"({"player_id":"a","target_id":"b","version":6})");
  const auto removal = node.next_call<api::remove_from_hall>();
  CHECK(std::tie(removal.hall, removal.player, removal.target, removal.version) ==
        std::tuple{"h1", "a", "b", 6U});
}

TEST_CASE("a bad request gets its status, and never reaches the gateway") {
  using text = std::string;
  const auto [method, target, body, status,
              says] = GENERATE(table<text, text, text, unsigned, text>({
      {"GET", "/v2/tickets", "", 404, "unknown_route"},
      {"GET", "/v1/tickets/", "", 404, "unknown_route"},
      {"GET", "/v1/tickets/t1/more", "", 404, "unknown_route"},
      {"PUT", "/v1/tickets/t1", "", 405, "GET, DELETE"},
      {"POST", "/readyz", "", 405, "GET"},
      {"GET", "/v1/ws", "", 400, "WebSocket"},
      {"GET", "/v1/tickets/100%", "", 400, "two hex digits"},
      {"GET", "/v1/tickets/%ff", "", 400, "id must be valid UTF-8"},
      {"GET", "/v1/tickets/t1?afterversion=1", "", 400, "afterversion is not a known field"},
      {"GET", "/v1/tickets/t1?id=t2", "", 400, "id is not a known field"},
      {"GET", "/v1/tickets/t1?after_version=-1", "", 400, "after_version must be a whole number"},
      {"GET", "/v1/tickets/t1?after_version=1&wait=soon", "", 400, "wait must be a number"},
      {"GET", "/v1/tickets/t1?after_version=1&wait=nan", "", 400, "wait must be a finite"},
      {"GET", "/v1/tickets/t1?after_version=1&wait=301", "", 400, "from 0 to 300 seconds"},
      {"POST", "/v1/tickets", "", 400, "players is missing"},
      {"POST", "/v1/tickets", "mode=duel", 400, "malformed JSON"},
      {"POST", "/v1/tickets", R"({"players": [{"id": "ana"}]})", 400, "mode is missing"},
      {"POST", "/v1/tickets?mode=duel", "{}", 400, "mode is not a known field"},
      {"POST", "/v1/halls/h1/start", R"({"player_id": "ana"})", 400, "round is missing"},
      {"POST", "/v1/drain", R"({"node": "other"})", 400, "node is not a known field"},
  }));
  sessions node;
  CHECK(node.request(method, target, body) == status);
  CHECK_THAT(node.response.body, Catch::Contains(says));
  CHECK(node.gateway.calls.size() == 0);
}

TEST_CASE("a node that is alive but not ready says so, to anyone") {
  sessions node{"secret"};
  const health_view unready{.message = "catching up"};
  node.request("GET", "/healthz");
  node.board.deliver({answer_to(node.gateway.calls.take(), unready)});
  CHECK(node.response.status == 200);

  node.request("GET", "/readyz");
  node.board.deliver({answer_to(node.gateway.calls.take(), unready)});
  CHECK(node.response.status == 503);
  CHECK(node.response.headers == "Retry-After: 1\r\n");
  CHECK(json::parse(node.response.body) == R"({"error": "unavailable", "message": "catching up",
        "details": {}, "ready": false, "draining": false, "drained": false})"_json);
}

TEST_CASE("every route and socket operation is held to its role") {
  const auto role =
      GENERATE(as<std::optional<client_role>>{}, std::nullopt, client_role::player,
               client_role::server, client_role::backend, client_role::cluster_operator);
  sessions node{"secret"};
  if (role) {
    node.authorization = "Bearer " + node.token_for(*role);
    CHECK(node.hello(node.token_for(*role))["status"] == (role < client_role::backend ? 403 : 200));
  }
  for (const operation_spec& spec : all_operations()) {
    CAPTURE(spec.op, role.has_value(), role.value_or(client_role{}));
    const bool for_operators = spec.op == "get_cluster" || spec.op == "drain";
    const bool allowed =
        role == client_role::cluster_operator || (role == client_role::backend && !for_operators);
    // An unknown field is noticed only once the caller has been let in.
    const unsigned refused_as = role ? 403 : 401;
    if (!spec.method.empty()) {
      const auto path = absl::StrReplaceAll(std::string{spec.path}, {{"{id}", "x"}});
      CHECK(node.request(spec.method, path + "?unknown=1") == (allowed ? 400 : refused_as));
    }
    const unsigned on_socket = role < client_role::backend ? 401 : 403;
    CHECK(node.say(message(1, std::string{spec.op}, {{"unknown", 1}}))["status"] ==
          (allowed ? 400 : on_socket));
  }
  CHECK(node.gateway.calls.size() == 0);
}

TEST_CASE("a socket's token can be renewed, and a bad hello changes nothing") {
  sessions node{"secret"};
  const json read = message(2, "get_player", {{"id", "ana"}});
  CHECK(node.hello(node.token_for(client_role::backend))["body"]["role"] == "backend");
  CHECK(node.hello("wrong")["status"] == 401);
  CHECK(node.say(read).is_null());

  node.now += 1h;
  CHECK(node.say(read)["status"] == 401);
  CHECK_FALSE(node.socket.has_lapsed());
  node.now += 11s;
  CHECK(node.socket.has_lapsed());

  CHECK(node.hello(node.token_for(client_role::backend))["status"] == 200);
  CHECK_FALSE(node.socket.has_lapsed());
  CHECK(node.say(read).is_null());
}

TEST_CASE("a frame's calls reach the gateway together, and their answers share a frame") {
  sessions node;
  const json create = request_of_player({});
  CHECK(node.say({message(1, "create_ticket", create), message("two", "follow", {{"hall", "h1"}})})
            .is_null());
  CHECK(node.gateway.batches == 1);
  const client_call first = node.gateway.calls.take();
  const client_call second = node.gateway.calls.take();
  CHECK(std::get<api::create_ticket>(first.operation).follow);
  CHECK(std::get<api::follow>(second.operation).what == subject{subject::kind::hall, "h1"});

  node.board.deliver({answer_to(second, error_view{refusal::unavailable, "later"}),
                      answer_to(first, waiting_ticket("t1"), true),
                      {.client = first.client, .view = waiting_ticket("t1")}});
  CHECK(node.heard() == R"([
    {"id": "two", "status": 503, "retry_after": 1,
     "body": {"error": "unavailable", "message": "later", "details": {}}},
    {"id": 1, "status": 201, "body": {"id": "t1", "state": "waiting", "version": 1, "waited": 0}},
    {"push": "ticket", "body": {"id": "t1", "state": "waiting", "version": 1, "waited": 0}}])"_json);
}

TEST_CASE("a bad message is answered by its id, and its neighbours go on") {
  const auto [bad, id, says] = GENERATE(table<std::string, json, std::string>({
      {R"({"id": 7, "op": "dance"})", 7, "op must be one of hello, create_ticket"},
      {R"({"id": -7})", -7, "op is missing"},
      {R"({"id": "x", "op": "get_cluster", "bdy": {}})", "x", "bdy is not a known field"},
      {R"({"id": 7, "op": "get_ticket"})", 7, "id is missing"},
      {R"({"id": 7, "op": "follow", "body": {"ticket": "t", "hall": "h"}})", 7, "must name one"},
      {R"({"id": [7], "op": "get_cluster"})", nullptr, "id must be"},
      {"7", nullptr, "must be an object"},
  }));
  sessions node;
  const json reply =
      node.say({message(1, "get_cluster"), json::parse(bad), message(2, "get_cluster")});
  CHECK(reply.at("id") == id);
  CHECK(reply.at("status") == 400);
  CHECK_THAT(reply.at("body").at("message"), Catch::Contains(says));
  CHECK(node.gateway.calls.size() == 2);
}

TEST_CASE("a reply is in its request's encoding, and a push in that of the latest frame") {
  sessions node;
  node.socket.handle(packed_by_another_library(message(1, "get_cluster")), encoding::msgpack);
  node.say(message(2, "get_cluster"));
  const client_call first = node.gateway.calls.take();
  node.board.deliver(
      {answer_to(first, cluster_view{}), {.client = first.client, .view = waiting_ticket("t1")}});
  CHECK(node.socket.next_frame().value().spoken == encoding::msgpack);
  CHECK(node.socket.next_frame().value().spoken == encoding::json);
}

TEST_CASE("a burst leaves in order, in frames that client libraries accept") {
  sessions node;
  node.say(message(1, "follow", {{"player", "ana"}}));
  const client_id client = node.gateway.calls.take().client;
  constexpr int pushes = 2000;
  for (int each = 0; each < pushes; ++each) {
    node.board.deliver({{.client = client, .view = waiting_ticket(std::to_string(each))}});
  }
  int next = 0;
  while (const auto frame = node.socket.next_frame()) {
    CHECK(frame->bytes.size() <= 32 * limits::kibibyte);
    for (const json& push : json::parse(frame->bytes)) {
      REQUIRE(push["body"]["id"] == std::to_string(next++));
    }
  }
  CHECK(next == pushes);
}

TEST_CASE("a socket with too many calls open is asked to wait") {
  sessions node;
  const std::string call = packed_by_another_library(message(1, "get_cluster"));
  for (std::size_t each = 0; each < limits::open_calls; ++each) {
    node.socket.handle(call, encoding::msgpack);
  }
  CHECK(node.heard().is_null());
  CHECK(node.say(message(2, "get_cluster"))["status"] == 429);

  node.board.deliver({answer_to(node.gateway.calls.take(), cluster_view{})});
  CHECK(node.heard()["status"] == 200);
  CHECK(node.say(message(3, "get_cluster")).is_null());
}

TEST_CASE("the gateway hears a client's last call before it hears that the client has gone") {
  sessions node;
  http_session{node.board, {}}.handle({.method = "GET", .target = "/v1/cluster"});
  REQUIRE(node.gateway.calls.size() == 1);
  const client_call call = node.gateway.calls.take();
  CHECK(node.gateway.departures.take() == call.client);
  CHECK_NOTHROW(node.board.deliver({answer_to(call, cluster_view{})}));
}

}  // namespace
}  // namespace greenroom
