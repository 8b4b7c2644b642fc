// Each stated limit of a request: at it, one past it, and at a hundred times it.

#include <sys/resource.h>

#include <functional>

#include <fmt/format.h>

#include "node/codec/limits.hpp"
#include "playing.hpp"
#include "tests/processes/tokens.hpp"

namespace greenroom {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr rlim_t room_to_grow = 4096 * limits::mebibyte;
#else
constexpr rlim_t room_to_grow = 192 * limits::mebibyte;
#endif

/// A node that the kernel ends if it needs much more memory, or a minute of processor time.
struct capped_node {
  explicit capped_node(std::vector<std::string> flags = {}, const std::string& top_keys = {})
      : cluster{
            {.config = top_keys +
                       "\n[modes.duel]\n[modes.crowd]\nteams = 1\nteam_size = 200\nwindow = false",
             .nodes = 1,
             .flags = std::move(flags),
             .environment = with_secret()}} {
    cluster.token = token_of(client_role::backend);
    const pid_t pid = cluster.node(0).process().pid();
    const std::string status = contents_of(fmt::format("/proc/{}/status", pid));
    const rlim_t most = std::stoul(status.substr(status.find("VmData:") + 7)) * 1024 + room_to_grow;
    const rlimit memory{most, most};
    const rlimit seconds{60, 60};
    REQUIRE(prlimit(pid, RLIMIT_DATA, &memory, nullptr) == 0);
    REQUIRE(prlimit(pid, RLIMIT_CPU, &seconds, nullptr) == 0);
  }

  [[nodiscard]] std::uint16_t port() const { return port_of(cluster, 0); }

  [[nodiscard]] wire_response send(const std::string& request) const {
    wire_response response;
    REQUIRE(eventually([&] { return (response = send_once(port(), request)).status != 503; }));
    return response;
  }

  test_cluster cluster;
};

/// `count` items with commas between them. "#" in an item stands for its number.
std::string items(std::size_t count, const std::string& item) {
  const std::size_t mark = item.find('#');
  std::string text;
  for (std::size_t number = 0; number < count; ++number) {
    text += mark == std::string::npos ? item
                                      : std::string{item}.replace(mark, 1, std::to_string(number));
    if (number + 1 < count) text += ',';
  }
  return text;
}

std::string letters(std::size_t count) {
  return '"' + std::string(count, 'x') + '"';
}

std::string as_backend(const std::string& method, const std::string& target,
                       const std::string& body = {}) {
  return request_text(method, target, body, bearer(token_of(client_role::backend)));
}

/// The body of a new player's ticket, with further fields for the ticket and for the player.
std::string ticket_with(const std::string& fields, const std::string& player_fields = {}) {
  static int players = 0;
  return fmt::format(R"({{"mode": "crowd", {} "players": [{{{} "id": "p{:04}"}}]}})",
                     fields.empty() ? "" : fields + ',',
                     player_fields.empty() ? "" : player_fields + ',', ++players);
}

std::string create(const std::string& fields, const std::string& player_fields = {}) {
  return as_backend("POST", "/v1/tickets", ticket_with(fields, player_fields));
}

struct tried_limit {
  std::string name;
  std::size_t most = 0;
  std::function<std::string(std::size_t)> request;
  int past = 400;
  int within = 201;
};

std::vector<tried_limit> request_limits_to_try() {
  using std::size_t;
  const auto list_of_player = [](const std::string& key) {
    return [=](size_t n) {
      return create("", fmt::format(R"("{}": [{}])", key, items(n, R"("n#")")));
    };
  };
  const auto map_of_player = [](const std::string& key) {
    return [=](size_t n) {
      return create("",
                    fmt::format(R"("{}": {{"default": 1, {}}})", key, items(n - 1, R"("n#": 1)")));
    };
  };
  return {
      {"body", limits::body_bytes,
       [](size_t n) {
         std::string body = ticket_with("");
         body.resize(n, ' ');
         return as_backend("POST", "/v1/tickets", body);
       },
       413},
      {"headers", limits::header_bytes,
       [](size_t n) {
         const size_t bare = request_text("GET", "/healthz", {}, "X: \r\n").size();
         return request_text("GET", "/healthz", {}, "X: " + std::string(n - bare, 'x') + "\r\n");
       },
       413, 200},
      {"nesting", limits::depth,
       [](size_t n) {
         return create("", R"("data": )" + std::string(n - 3, '[') + std::string(n - 3, ']'));
       },
       413},
      {"entries", limits::entries,
       [](size_t n) { return create("", R"("data": [)" + items(n, "0") + ']'); }, 413},
      {"data", limits::data_bytes,
       [](size_t n) { return create("", R"("data": )" + letters(n - 3)); }, 413},
      {"id", limits::name_bytes, [](size_t n) { return create(R"("id": )" + letters(n)); }},
      {"id in a path", limits::name_bytes,
       [](size_t n) { return as_backend("GET", "/v1/players/" + std::string(n, 'x')); }, 400, 200},
      {"players", limits::players,
       [](size_t n) {
         return as_backend("POST", "/v1/tickets",
                           R"({"mode": "crowd", "players": [)" + items(n, R"({"id": "#"})") + "]}");
       }},
      {"also", limits::further_modes,
       [](size_t n) { return create(R"("also": [)" + items(n, R"("crowd")") + ']'); }},
      {"attributes", limits::attributes,
       [](size_t n) { return create(R"("attributes": {)" + items(n, R"("a#": 1)") + '}'); }},
      {"an attribute's values", limits::attribute_values,
       [](size_t n) { return create(R"("attributes": {"a": [)" + items(n, "#") + "]}"); }},
      {"an attribute's bytes", limits::attribute_bytes,
       [](size_t n) { return create(R"("attributes": {"a": )" + letters(n) + '}'); }},
      {"blocks", limits::blocks, list_of_player("blocks")},
      {"roles", limits::roles, list_of_player("roles")},
      {"idols", limits::idols, list_of_player("idols")},
      {"ratings", limits::ratings, map_of_player("ratings")},
      {"latency", limits::latencies, map_of_player("latency")},
      {"lease", limits::lease / 1s,
       [](size_t n) { return create(fmt::format(R"("lease": {})", n)); }},
      {"wait", limits::wait / 1s,
       [](size_t n) { return as_backend("GET", fmt::format("/v1/events?wait={}", n)); }, 400, 200},
      {"a page", limits::page_entries,
       [](size_t n) { return as_backend("GET", fmt::format("/v1/events?limit={}", n)); }, 400,
       200}};
}

TEST_CASE("each limit of a request can be reached, and whatever passes it is refused by name") {
  const capped_node node;
  const auto says = [](std::size_t number) { return Catch::Contains(std::to_string(number)); };
  for (const tried_limit& limit : request_limits_to_try()) {
    CAPTURE(limit.name);
    const wire_response within = node.send(limit.request(limit.most));
    CAPTURE(within.body.value("message", ""));
    CHECK(within.status == limit.within);

    const wire_response past = node.send(limit.request(limit.most + 1));
    CHECK(past.status == limit.past);
    CHECK_THAT(past.body.value("message", ""), says(limit.most));

    // So much may meet the limit on a body, or on any list, before its own.
    const wire_response far_past = node.send(limit.request(100 * limit.most));
    CHECK((far_past.status == limit.past || far_past.status == 413));
    CHECK_THAT(far_past.body.value("message", ""),
               says(limit.most) || says(limits::body_bytes) || says(limits::entries));
  }
}

TEST_CASE("a ticket is refused from the byte at which it passes its limit") {
  const capped_node node;
  const auto of_size = [&](std::size_t filling) {
    const std::size_t each = 10'000;
    const std::string players =
        items(filling / each, R"({"id": "#", "data": )" + letters(each) + '}') +
        R"(, {"id": "last", "data": )" + letters(filling % each + 256) + '}';
    return node.send(
        as_backend("POST", "/v1/tickets", R"({"mode": "crowd", "players": [)" + players + "]}"));
  };
  const std::string refusal = of_size(limits::ticket_bytes).body.at("message");
  const std::size_t overhead =
      std::stoul(refusal.substr(refusal.rfind(' '))) - limits::ticket_bytes;
  CHECK_THAT(refusal, Catch::Contains("at most 131072 bytes"));
  CHECK(of_size(limits::ticket_bytes - overhead + 1).status == 413);
  CHECK(of_size(limits::ticket_bytes - overhead).status == 201);
  CHECK(of_size(100 * limits::ticket_bytes).status == 413);
}

TEST_CASE("a frame has the limits of a body, whatever lengths its msgpack declares") {
  const capped_node node;
  const std::string header = bearer(node.cluster.token);
  for (const std::size_t size :
       {limits::body_bytes, limits::body_bytes + 1, 100 * limits::body_bytes}) {
    socket_client socket{node.port(), opcode::text, header};
    std::string frame = R"({"op": "hello"})";
    frame.resize(size, ' ');
    socket.send_frame(opcode::text, frame);
    if (size == limits::body_bytes) {
      CHECK(socket.receive()["status"] == 200);
    } else {
      CHECK(socket.close_code() == 1009);
    }
  }

  socket_client socket{node.port(), opcode::binary, header};
  const auto answer_to_bytes = [&](const std::string& bytes) {
    socket.send_frame(opcode::binary, bytes);
    return socket.receive().at("body").at("message").get<std::string>();
  };
  const auto declaring = [](char kind, std::size_t length) {
    std::string bytes{kind};
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(length >> shift);
    return bytes;
  };
  for (const char container : {'\xdd', '\xdf'}) {
    CHECK_THAT(answer_to_bytes(declaring(container, limits::entries)),
               Catch::Contains("malformed"));
    for (const std::size_t length :
         {limits::entries + 1, 100 * limits::entries, std::size_t{UINT32_MAX}}) {
      CHECK_THAT(answer_to_bytes(declaring(container, length)), Catch::Contains("at most 4096"));
    }
  }
  for (const char text_bytes_or_extension : {'\xdb', '\xc6', '\xc9'}) {
    for (const std::size_t length : {100 * limits::body_bytes, std::size_t{UINT32_MAX}}) {
      CHECK_THAT(answer_to_bytes(declaring(text_bytes_or_extension, length)),
                 Catch::Contains("malformed"));
    }
  }
  for (const std::size_t depth : {limits::depth, limits::depth + 1, 100 * limits::depth}) {
    CHECK_THAT(answer_to_bytes(std::string(depth, '\x91') + '\x00'),
               Catch::Contains(depth == limits::depth ? "must be an object" : "32 deep"));
  }
}

TEST_CASE("a player's socket has limits on a frame's messages and on calls that are open") {
  const capped_node node{{"--player-rate=0", "--address-rate=0"}};
  const std::string ana =
      mint_token(usual_secret, {client_role::player, wall_now() + 1h, "ana", 1500});
  socket_client socket{node.port(), opcode::text, bearer(ana)};
  insist_on(socket, "create_ticket", {{"id", "t"}, {"mode", "duel"}, {"lease", 0}});
  const auto next_reply = [&] {
    for (;;) {
      if (json message = socket.receive(); message.contains("status")) return message;
    }
  };
  const auto poll = [&](std::size_t count) {
    const std::string one =
        R"({"op": "get_ticket", "body": {"id": "t", "after_version": 9, "wait": 300}})";
    socket.send_frame(opcode::text, '[' + items(count, one) + ']');
  };

  for (const std::size_t count :
       {limits::untrusted_messages + 1, 100 * limits::untrusted_messages}) {
    poll(count);
    CHECK(next_reply()["status"] == 413);
  }
  for (std::size_t open = 0; open < limits::untrusted_open_calls;
       open += limits::untrusted_messages) {
    poll(limits::untrusted_messages);
  }
  socket.send({{"op", "hello"}});
  CHECK(next_reply()["status"] == 200);
  for (std::size_t more = 0; more < 99 * limits::untrusted_open_calls;
       more += limits::untrusted_messages) {
    poll(limits::untrusted_messages);
    for (std::size_t each = 0; each < limits::untrusted_messages; ++each) {
      REQUIRE(next_reply()["body"]["message"] == "this socket may have at most 256 calls open");
    }
  }
}

TEST_CASE("the lines of X-Forwarded-For are one list, and a trailer is no part of it") {
  const capped_node node{{"--address-rate=0.1", "--trusted-proxy=127.0.0.1,10.0.0.1"}};
  const std::string head = "GET /v1/tickets/none HTTP/1.1\r\nHost: 127.0.0.1\r\n";
  const auto status_from = [&](const std::string& address, const std::string& trailer) {
    return send_once(
               node.port(),
               head + "X-Forwarded-For: " + address +
                   "\r\nX-Forwarded-For: 10.0.0.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n" +
                   trailer + "\r\n")
        .status;
  };

  int refused = 0;
  for (int claimed = 1; claimed <= 20; ++claimed) {
    const std::string trailer = "X-Forwarded-For: 198.51.100." + std::to_string(claimed) + "\r\n";
    if (status_from("192.0.2.7", trailer) == 429) ++refused;
  }
  CHECK(refused > 0);
  CHECK(status_from("192.0.2.8", "") == 401);
  CHECK(status_from("192.0.2.9", bearer(node.cluster.token)) == 401);
}

TEST_CASE("players and addresses are held to their rates, and backends beside them are not") {
  const bool by_address = GENERATE(false, true);
  const std::string flag = by_address ? "--address-rate" : "--player-rate";
  const capped_node node{{flag + "=1", "--trusted-proxy=127.0.0.1"}};
  tcp_client connection{node.port()};
  const auto ask = [&](const std::string& token, const std::string& address) {
    connection.send(request_text("GET", "/v1/tickets/none", {},
                                 bearer(token) + "X-Forwarded-For: " + address + "\r\n"));
    return receive_response(connection);
  };

  constexpr int burst = 10;
  const auto began = std::chrono::steady_clock::now();
  int passed = 0;
  wire_response refusal;
  for (int each = 0; each < 100 * burst; ++each) {
    const std::string player = by_address ? std::to_string(each) : "ana";
    const wire_response response = ask(token_of(client_role::player, player), "192.0.2.7");
    if (each < burst) REQUIRE(response.status != 429);
    if (response.status == 429) {
      refusal = response;
    } else {
      ++passed;
    }
  }
  CHECK(passed <= burst + 1 + (std::chrono::steady_clock::now() - began) / 1s);
  CHECK(refusal.headers["retry-after"] == "1");
  CHECK_THAT(refusal.body.value("message", ""), Catch::Contains(flag));
  CHECK(ask(node.cluster.token, "192.0.2.7").status != 429);
  CHECK(ask(token_of(client_role::player, "ben"), "192.0.2.8").status != 429);
}

TEST_CASE("a queue takes max_waiting tickets, and another once one has left") {
  constexpr int most = 5;
  const capped_node node{{}, fmt::format("max_waiting = {}", most)};
  const auto far_from_the_rest = [](int each) {
    return duel_ticket(std::to_string(each), 1000.0 * each);
  };
  for (int each = 0; each < most; ++each) {
    REQUIRE(node.cluster.post(0, "/v1/tickets", far_from_the_rest(each)).status < 300);
  }
  for (int each = most; each < 100 * most; ++each) {
    api_reply refused;
    REQUIRE(eventually([&] {
      refused = node.cluster.call_once(0, "POST", "/v1/tickets", far_from_the_rest(each));
      return refused.body.value("error", "") != "unavailable";
    }));
    REQUIRE(refused.status == 503);
    REQUIRE(refused.retry_after > 0s);
    REQUIRE_THAT(refused.body.at("message"), Catch::Contains("max_waiting"));
  }
  CHECK(node.send(create("")).status == 201);
  CHECK(node.cluster.erase(0, "/v1/tickets/t-0").status == 200);
  CHECK(node.cluster.post(0, "/v1/tickets", far_from_the_rest(most)).status < 300);
}

}  // namespace
}  // namespace greenroom
