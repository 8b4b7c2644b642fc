#include "node/codec/limits.hpp"
#include "sessions.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

ip_address address(const char* text) {
  return parse_ip_address(text).value();
}

/// How many of these requests get as far as the gateway.
int let_through(sessions& node, int requests) {
  int passed = 0;
  while (requests-- > 0) passed += node.request("GET", "/v1/matches/m1") == 0 ? 1 : 0;
  return passed;
}

TEST_CASE("a player may run ten seconds ahead of the rate, and is then held to it") {
  sessions node{"secret", {}, {.per_player = 3}};
  node.sign_in(client_role::player, "ana");
  CHECK(let_through(node, 50) == 30);
  CHECK(node.response.status == 429);
  CHECK(node.response.headers == "Retry-After: 1\r\n");
  CHECK_THAT(node.response.body, Contains("a player may make 3 requests a second"));
  node.now += 2s;
  CHECK(let_through(node, 50) == 6);

  node.sign_in(client_role::player, "ben");
  CHECK(let_through(node, 1) == 1);
  node.sign_in(client_role::server, "m1");
  CHECK(let_through(node, 320) == 300);
}

TEST_CASE("no rate holds a backend back, and a rate of zero holds nobody") {
  sessions strict{"secret", {}, {.per_player = 0.1, .per_address = 0.1}};
  strict.sign_in(client_role::backend);
  CHECK(let_through(strict, 100) == 100);
  sessions open{"secret", {}, {.per_player = 0, .per_address = 0}};
  open.sign_in(client_role::player, "ana");
  CHECK(let_through(open, 300) == 300);
}

TEST_CASE("a large ticket is taken, and paid off afterwards") {
  sessions node{"secret", {}, {.per_player = 1}};
  node.sign_in(client_role::player, "ana");
  const json ticket = request_of_player({{"data", std::string(15 * limits::kibibyte, 'x')}});
  CHECK(node.request("POST", "/v1/tickets", ticket.dump()) == 0);
  CHECK(let_through(node, 1) == 0);
  CHECK(node.response.headers == "Retry-After: 7\r\n");

  node.now += 1h;
  node.hello(node.token_for(client_role::player, "ana"));
  CHECK(node.say(message(1, "create_ticket", ticket)).is_null());
  const json refused = node.say(message(2, "create_ticket", ticket));
  CHECK(std::tuple{refused["id"], refused["status"], refused["retry_after"]} ==
        std::tuple{2, 429, 7});
}

TEST_CASE("neither strangers nor one greedy player use up what their address may ask") {
  sessions node{"secret", {}, {.per_player = 1, .per_address = 3}};
  node.authorization = "Bearer wrong";
  for (int each = 0; each < 30; ++each) REQUIRE(node.request("GET", "/v1/matches/m1") == 401);
  CHECK(node.request("GET", "/v1/matches/m1") == 429);
  CHECK(node.request("GET", "/healthz") == 0);

  for (const char* player : {"ana", "ben", "cy"}) {
    node.sign_in(client_role::player, player);
    CHECK(let_through(node, 100) == 10);
  }
  node.sign_in(client_role::player, "dee");
  CHECK(let_through(node, 1) == 0);
  CHECK_THAT(node.response.body, Contains("--address-rate"));
}

TEST_CASE("wrong share codes count against an address, whichever of its players tries them") {
  sessions node{"secret",
                {.address = address("10.0.0.1")},
                {.trusted_proxies = {parse_ip_network("10.0.0.0/8")}}};
  int players = 0;
  const auto try_code = [&](const char* from, const client_view& answer) {
    node.forwarded_for = from;
    node.sign_in(client_role::player, std::to_string(++players));
    if (node.request("POST", "/v1/tickets", R"({"code": "K7M2QX"})") == 0) {
      node.answer(answer, std::holds_alternative<error_view>(answer));
    }
    return node.response.status;
  };
  const error_view wrong{refusal::unknown_hall};
  for (int each = 0; each < 50; ++each)
    REQUIRE(try_code("2001:db8::1", waiting_ticket("t1")) == 200);
  for (int each = 0; each < 20; ++each) REQUIRE(try_code("2001:db8::1", wrong) == 404);
  CHECK(try_code("2001:db8::ffff", wrong) == 429);
  CHECK_THAT(node.response.body, Contains("wrong share codes"));
  CHECK(try_code("2001:db8:0:1::1", wrong) == 404);

  node.forwarded_for = "192.0.2.7";
  for (int each = 0; each < 30; ++each)
    node.request("POST", "/v1/tickets", R"({"code": "K7M2QX"})");
  CHECK(node.gateway.calls.size() == 20);
}

TEST_CASE("neither long codes nor one stale invitation use up an address's wrong codes") {
  sessions node{"secret", {.address = address("192.0.2.7")}};
  const bool is_long = GENERATE(true, false);
  for (int player = 0; player < 100; ++player) {
    node.sign_in(client_role::player, std::to_string(player));
    REQUIRE(node.request("POST", "/v1/tickets",
                         json{{"code", is_long ? "K7M-2QX-HPA" : "K7M-2QX--"}}.dump()) == 0);
    node.answer(error_view{refusal::unknown_hall}, is_long || player == 0);
    REQUIRE(node.response.status == 404);
  }
}

TEST_CASE("only trusted proxies are believed about whom they forward for") {
  const std::vector proxies{parse_ip_network("10.1.2.3/15"), parse_ip_network("fd00::1")};
  const auto [peer, header, origin] = GENERATE(table<const char*, const char*, const char*>({
      {"192.0.2.7", "198.51.100.1", "192.0.2.7"},
      {"10.2.0.0", "198.51.100.1", "10.2.0.0"},
      {"10.0.0.1", "", "10.0.0.1"},
      {"10.0.0.1", "unknown", "10.0.0.1"},
      {"10.0.0.1", "beef", "10.0.0.1"},
      {"10.1.255.255", "198.51.100.1, 192.0.2.7", "192.0.2.7"},
      {"fd00::1", "198.51.100.1,192.0.2.7:4711 , 10.0.0.2", "192.0.2.7"},
      {"10.0.0.1", "[2001:db8::1]:4711", "2001:db8::1"},
  }));
  CAPTURE(peer, header);
  CHECK(origin_behind(proxies, address(peer), header) == address(origin));
}

TEST_CASE("what is not a network is refused") {
  for (const char* text :
       {"", "proxy", "10.0.0/8", "10.0.0.0/33", "10.0.0.0/", "::/129", "::/-1"}) {
    CHECK_THROWS_WITH(parse_ip_network(text), Contains("neither an address nor a network"));
  }
}

TEST_CASE("ever new callers cost bounded memory, and do not free one who keeps asking") {
  throttle rates{{.per_player = 0.1, .per_address = 0, .clock = [] {
                    return std::chrono::steady_clock::time_point{1h};
                  }}};
  const auto player = [](const std::string& id) {
    return requester{.claims = token_claims{.role = client_role::player, .subject = id}};
  };
  rates.admit(player("ana"));
  for (std::size_t each = 0; each < 3 * throttle::most_callers; ++each) {
    rates.charge(player(std::to_string(each)), 1, 0);
    if (each % (throttle::most_callers / 2) == 0) REQUIRE(rates.refusal_for(player("ana")));
  }
  CHECK(rates.callers() <= 2 * throttle::most_callers);
}

TEST_CASE("a socket that ignores its rate is closed, even if all that it sends is junk") {
  const std::string junk = GENERATE("7", "{", R"({"op": "hello", "body": {"token": "a guess"}})");
  sessions node{"secret", {}, {.per_address = 1}};
  std::size_t frames = 0;
  while (!node.socket.close_reason() && ++frames < 2 * limits::untrusted_excess) {
    node.socket.handle(junk, encoding::json);
  }
  CHECK(frames == 10 + limits::untrusted_excess);
}

TEST_CASE("a backend's first frame may hold its hello and any number of calls") {
  sessions node{"secret"};
  json frame(2 * limits::untrusted_messages, message(2, "get_player", {{"id", "ana"}}));
  frame[0] = message(1, "hello", {{"token", node.token_for(client_role::backend)}});
  CHECK(node.say(frame)["status"] == 200);
  CHECK(node.gateway.calls.size() == frame.size() - 1);
}

}  // namespace
}  // namespace greenroom
