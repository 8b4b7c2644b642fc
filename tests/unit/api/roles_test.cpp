// What each role may send and is shown. Whether it may make a call at all is walked on a real node.

#include "sessions.hpp"
#include "tests/support/join_token.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

ticket_body body_of(const std::string& player, const std::string& data = {}) {
  return ticket_body{{.id = "t-" + player, .players = {{.id = player, .data = data}}}};
}

/// Ana against Ben, whose ticket id, rating and data nobody but the studio may see.
match_view ana_against_ben(match_state state = match_state::playing) {
  const ticket_serial ana{1};
  const ticket_serial ben{2};
  return {.id = mint<match_id>(incarnation{3}, 9),
          .state = state,
          .version = 2,
          .mode = "duel",
          .players = std::make_shared<lineup>(lineup{
              .region = "eu",
              .teams = {{"red", 0, {{ana, 0, 1500, "tank"}}}, {"blue", 0, {{ben, 0, 1777}}}}}),
          .tickets = {{ana, body_of("ana", "\x07")}, {ben, body_of("ben", "\xa6hidden")}}};
}

match_view on_a_server(match_view match) {
  match.server = std::make_shared<game_server>(game_server{"gs-41", "192.0.2.7", {{"game", 7777}}});
  return match;
}

ticket_view anas_ticket(ticket_state state, const match_view& match) {
  return {.body = body_of("ana"), .state = state, .match = std::make_shared<match_view>(match)};
}

json seen_over_http(sessions& node, const client_view& view) {
  REQUIRE(node.request("GET", "/v1/matches/m3-9") == 0);
  return node.answer(view);
}

json seen_in_a_push(sessions& node, const client_view& view) {
  REQUIRE(node.say(message(1, "follow", {{"match", "m3-9"}})).is_null());
  node.hub.deliver({{.client = node.gateway.calls.take().client, .view = view}});
  return node.heard().at("body");
}

TEST_CASE("a player's ticket has the token's identity, ratings and attributes, and a lease") {
  sessions node{"secret"};
  const token_claims claims{client_role::player, node.now + 1h,     "ana", 1500,
                            {{"ranked", 900}},   {{"trust", "low"}}};
  node.authorization = "Bearer " + mint_token("secret", claims);

  node.request("POST", "/v1/tickets", R"({"mode": "duel", "attributes": {"trust": "high", "map": 1},
    "players": [{"rating": 1, "ratings": {"duel": 1}, "latency": {"eu": 30, "us": 1e18}}]})");
  const client_call call = node.gateway.calls.take();
  CHECK(call.player == "ana");
  CHECK(std::get<api::create_ticket>(call.operation).request ==
        ticket_request{.mode = "duel",
                       .players = {{.id = "ana",
                                    .rating = 1500,
                                    .ratings = {{"ranked", 900}},
                                    .latency = {{"eu", 30}, {"us", 10'000}}}},
                       .attributes = {{"map", 1.0}, {"trust", "low"}},
                       .lease = 30s});

  node.sign_in(client_role::player, "ana");
  node.request("POST", "/v1/tickets",
               R"({"mode": "duel", "lease": 0, "players": [{"rating": 1}]})");
  CHECK(node.next_call<api::create_ticket>().request ==
        ticket_request{.mode = "duel", .players = {{.id = "ana"}}});
  node.request("POST", "/v1/tickets", R"({"code": "K7M2QX"})");
  CHECK(node.next_call<api::create_ticket>().request.players.at(0).id == "ana");
  node.request("POST", "/v1/tickets/t1/accept", R"({"match_id": "m3-9"})");
  CHECK(node.next_call<answer_check>().player == "ana");
}

TEST_CASE("a player cannot make a ticket for another, for a party, or with a backend's id") {
  const auto [body, says] = GENERATE(table<std::string, std::string>({
      {R"({"mode": "duel", "players": [{"id": "ben"}]})", "that player only"},
      {R"({"mode": "duel", "players": [{"id": "ana"}, {"id": "ben"}]})",
       "cannot name other players"},
      {R"({"mode": "duel", "id": "_order-7"})", "kept for backends"},
  }));
  sessions node{"secret"};
  node.sign_in(client_role::player, "ana");
  CHECK(node.request("POST", "/v1/tickets", body) == 403);
  CHECK_THAT(node.response.body, Contains(says));
  CHECK(node.gateway.calls.size() == 0);
}

TEST_CASE("a player sees the others without their tickets, ratings and data, and their own place") {
  sessions node{"secret"};
  node.sign_in(client_role::player, "ana");
  node.hello(node.token_for(client_role::player, "ana"));
  const auto seen = GENERATE(seen_over_http, seen_in_a_push);

  json match = seen(node, on_a_server(ana_against_ben()));
  const std::string token = match["you"]["join_token"];
  match["you"].erase("join_token");
  CHECK(match == R"({"id": "m3-9", "state": "playing", "version": 2, "mode": "duel", "region": "eu",
    "attributes": {}, "server": {"id": "gs-41", "host": "192.0.2.7", "ports": {"game": 7777}, "data": {}},
    "teams": [
      {"name": "red", "bots": 0, "players": [
        {"id": "ana", "ticket_id": "t-ana", "rating": 1500, "role": "tank", "data": 7}]},
      {"name": "blue", "bots": 0, "players": [{"id": "ben"}]}],
    "you": {"team": "red", "role": "tank"}})"_json);
  CHECK(claims_of_join_token(token, json::parse(node.keys.jwks())) ==
        R"({"sub": "ana", "match": "m3-9", "team": "red", "role": "tank", "server": "gs-41",
            "exp": 3600900})"_json);

  CHECK(seen(node, ana_against_ben(match_state::forming)) ==
        R"({"id": "m3-9", "state": "forming", "version": 2})"_json);
  for (const match_state state : {match_state::forming, match_state::playing}) {
    CHECK(seen(node, anas_ticket(ticket_state::accepting, ana_against_ben(state)))["match"] ==
          R"({"id": "m3-9"})"_json);
  }
}

TEST_CASE("no view that holds a match shows a player more of it") {
  sessions node{"secret"};
  node.sign_in(client_role::player, "ana");
  match_view closed = ana_against_ben(match_state::closed);
  closed.ending = std::make_shared<match_ending>(match_ending{
      .result = {.ranks = {1, 2}}, .ratings = {{"ana", 1500, 1516}, {"ben", 1777, 1761}}});

  for (const match_view& match : {ana_against_ben(), closed}) {
    const ticket_view ticket = anas_ticket(ticket_state::matched, match);
    for (const client_view& view : std::vector<client_view>{
             match, ticket, player_view{"ana", ticket, ticket.match},
             explain_view{.ticket = ticket, .story = {{.match = ticket.match}}}}) {
      CHECK_THAT(seen_over_http(node, view).dump(), Contains(R"("ben")") && !Contains("t-ben") &&
                                                        !Contains("1777") && !Contains("hidden"));
    }
  }
  const json ended = seen_over_http(node, closed);
  CHECK(ended["result"] == R"({"ranks": [1, 2], "leavers": [],
                               "ratings": [{"id": "ana", "before": 1500, "after": 1516}]})"_json);
  CHECK_FALSE(ended["you"].contains("join_token"));
}

TEST_CASE("a player who is not in a match or a hall is shown nobody in it") {
  sessions node{"secret"};
  node.sign_in(client_role::player, "eve");
  CHECK(seen_over_http(node, on_a_server(ana_against_ben())) ==
        R"({"id": "m3-9", "state": "playing", "version": 2})"_json);
  const hall_view hall{mint<hall_id>(queue_epoch{4}, 1), 6, "live", {{"ana"}}, "K7M2QX", "ana", 1};
  CHECK(seen_over_http(node, hall) ==
        R"({"id": "h4-1", "version": 6, "mode": "live", "members": []})"_json);
}

TEST_CASE("a backend gets every join token when it reads, and in pushes where there is a use") {
  sessions node{"secret"};
  node.sign_in(client_role::backend);
  node.hello(node.token_for(client_role::backend));
  const auto bens_token = [](const json& match) {
    return match.at("teams").at(1).at("players").at(0).value("join_token", "");
  };

  const std::string token = bens_token(seen_over_http(node, ana_against_ben()));
  const json keys = json::parse(node.keys.jwks());
  CHECK(claims_of_join_token(token, keys) ==
        R"({"sub": "ben", "match": "m3-9", "team": "blue", "exp": 3600900})"_json);
  node.say(message(1, "get_match", {{"id", "m3-9"}}));
  node.answer(ana_against_ben());
  CHECK(bens_token(node.heard()["body"]) == token);
  CHECK(bens_token(seen_over_http(node, ana_against_ben(match_state::forming))).empty());

  CHECK(bens_token(seen_in_a_push(node, ana_against_ben())).empty());
  const std::string for_server = bens_token(seen_in_a_push(node, on_a_server(ana_against_ben())));
  CHECK(claims_of_join_token(for_server, keys)["server"] == "gs-41");
  const std::string spliced =
      for_server.substr(0, for_server.rfind('.')) + token.substr(token.rfind('.'));
  CHECK(claims_of_join_token(spliced, keys).is_null());

  node.now += 299s;
  CHECK(node.say(message(1, "hello", {{"join_tokens", true}}))["status"] == 200);
  CHECK(bens_token(seen_in_a_push(node, ana_against_ben())) == token);
  node.now += 1s;
  CHECK(claims_of_join_token(bens_token(seen_in_a_push(node, ana_against_ben())), keys)["exp"] ==
        3601200);

  node.sign_in(client_role::server, "m3-9");
  CHECK_THAT(seen_over_http(node, on_a_server(ana_against_ben())).dump(),
             Contains("t-ben") && !Contains("join_token"));
}

TEST_CASE("an operator is given no join token, unless their socket asks") {
  sessions node{"secret"};
  node.sign_in(client_role::cluster_operator);
  node.hello(node.token_for(client_role::cluster_operator));
  const match_view match = on_a_server(ana_against_ben());
  CHECK_THAT(seen_over_http(node, match).dump(), Contains("t-ben") && !Contains("join_token"));
  CHECK_THAT(seen_in_a_push(node, match).dump(), Contains("t-ben") && !Contains("join_token"));

  node.say(message(1, "hello", {{"join_tokens", true}}));
  CHECK_THAT(seen_in_a_push(node, match).dump(), Contains("join_token"));
}

TEST_CASE("a socket's token can be renewed, and a bad hello changes nothing") {
  sessions node{"secret"};
  const json read = message(2, "get_player", {{"id", "ana"}});
  CHECK(node.hello(node.token_for(client_role::player, "ana"))["body"]["role"] == "player");
  CHECK(node.hello("wrong")["status"] == 401);
  CHECK(node.say(read).is_null());
  CHECK(node.hello(node.token_for(client_role::player, "ben"))["status"] == 403);
  CHECK(node.hello(node.token_for(client_role::server, "ana"))["status"] == 403);

  node.now += 1h;
  CHECK(node.say(read)["status"] == 401);
  CHECK(node.say(message(1, "hello"))["status"] == 401);
  CHECK_FALSE(node.socket.has_lapsed());
  node.now += 11s;
  CHECK(node.socket.has_lapsed());

  CHECK(node.hello(node.token_for(client_role::player, "ana"))["status"] == 200);
  CHECK_FALSE(node.socket.has_lapsed());
  CHECK(node.say(read).is_null());
}

TEST_CASE("with a secret, a browser game of any origin can call and read the answer") {
  sessions node{"secret"};
  node.origin = "https://game.example";
  CHECK(node.request("OPTIONS", "/v1/tickets") == 200);
  CHECK_THAT(node.response.headers, Contains("Allow-Origin: *") && Contains("DELETE") &&
                                        Contains("Allow-Headers: Authorization"));
  CHECK(node.request("GET", "/v1/players/ana") == 401);
  CHECK_THAT(node.response.headers, Contains("Allow-Origin: *") && !Contains("Credentials"));
  node.sign_in(client_role::player, "ana");
  node.request("GET", "/v1/players/ana");
  node.answer(player_view{"ana"});
  CHECK_THAT(node.response.headers, Contains("Allow-Origin: *") && Contains("Retry-After"));
}

TEST_CASE(
    "without a secret, no path answers a page of another origin with anything of the node's") {
  sessions node{"", {.address = *parse_ip_address("127.0.0.1")}};
  node.origin = "https://game.example";
  for (const char* method : {"GET", "OPTIONS"}) {
    for (const char* path : {"/v1/tickets/t1", "/v1/keys", "/v1/overview"}) {
      CHECK(node.request(method, path) == 403);
      CHECK_THAT(node.response.headers, !Contains("Access-Control"));
    }
  }
  CHECK(node.request("GET", "/metrics") == 403);
}

TEST_CASE("the metrics are open to this machine and on the admin port, and else to operators") {
  const auto [address, port, forwarded, status] =
      GENERATE(table<std::string, port_kind, std::string, unsigned>({
          {"127.0.0.1", port_kind::only, "", 401},
          {"::1", port_kind::only, "", 401},
          {"127.0.0.1", port_kind::only, "192.0.2.7", 401},
          {"192.0.2.7", port_kind::only, "", 401},
          {"192.0.2.7", port_kind::for_operators, "", 0},
          {"127.0.0.1", port_kind::for_clients, "", 404},
      }));
  sessions node{"secret", {*parse_ip_address(address), port}};
  node.forwarded_for = forwarded;
  CHECK(node.request("GET", "/metrics") == status);
  node.sign_in(client_role::backend);
  CHECK(node.request("GET", "/metrics") == (status == 401 ? 403 : status));
  node.sign_in(client_role::cluster_operator);
  CHECK(node.request("GET", "/metrics") == (status == 404 ? 404 : 0));
}

TEST_CASE("a node that cannot read the ledger still gives its own metrics") {
  sessions node{"", {.port = port_kind::for_operators}};
  node.request("GET", "/v1/tickets/t1?color=red");
  node.request("GET", "/metrics");
  node.answer(health_view{.ready = true});
  node.answer(error_view{refusal::unavailable, "later"});
  CHECK(node.response.status == 200);
  CHECK_THAT(node.response.body, Contains(R"("get_ticket")") && Contains(R"("400")"));
}

}  // namespace
}  // namespace greenroom
