#include <deque>
#include <set>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "node/codec/limits.hpp"
#include "node/net/delivery_box.hpp"
#include "served.hpp"

namespace greenroom {
namespace {

TEST_CASE("connections are taken up to the limit, and a hundred times as many change nothing") {
  constexpr std::size_t most = 4;
  const bool by_address = GENERATE(false, true);
  served node{{.connections = by_address ? connection_limits{.per_address = most}
                                         : connection_limits{.in_all = most},
               .timeouts = {.spare = 10min}}};
  std::deque<socket_client> taken;
  while (taken.size() < most) node.introduce(taken.emplace_back(node.port, opcode::text));

  const wire_response refused = send_once(node.port, request_text("GET", "/v1/tickets/t1"));
  CHECK(refused.status == (by_address ? 429 : 503));
  CHECK(refused.headers.contains("retry-after"));
  CHECK_THAT(refused.body["message"], Catch::Contains("at most 4 connections"));

  std::deque<tcp_client> flood;
  while (flood.size() < 100 * most) flood.emplace_back(node.port);
  CHECK(receive_response(flood.front()).status == refused.status);
  tcp_client health_check{node.port};
  health_check.send(request_text("GET", "/healthz"));
  node.server.deliver({answer_to(node.gateway.calls.take(), health_view{.ready = true})});
  CHECK(receive_response(health_check).status == 200);
  CHECK(node.server.counts().connections <= most + web_server::spare_connections + 1);
  for (socket_client& socket : taken) node.introduce(socket);
}

TEST_CASE("a connection that leaves makes room for another") {
  served node{{.connections = {.in_all = 1, .per_address = 1}}};
  for (int round = 0; round < 3; ++round) {
    std::optional<socket_client> socket{std::in_place, node.port, opcode::text};
    node.introduce(*socket);
    socket.reset();
    node.gateway.departures.take();
  }
}

TEST_CASE("the limit for one address spares the studio's own networks") {
  served node{
      {.connections = {.per_address = 1, .own_networks = {parse_ip_network("127.0.0.0/8")}}}};
  std::deque<socket_client> backends;
  while (backends.size() < 3) node.introduce(backends.emplace_back(node.port, opcode::text));
}

TEST_CASE("slow writers together hold no more than the limit on buffers, and others are served") {
  constexpr std::size_t most = 8 * limits::mebibyte;
  served node{{.most_buffered = most}};
  const std::string unfinished =
      fmt::format("POST /v1/tickets HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", limits::body_bytes,
                  std::string(limits::body_bytes - 1, ' '));
  std::deque<tcp_client> writers;
  while (writers.size() * limits::body_bytes < 100 * most) {
    writers.emplace_back(node.port).send(unfinished);
  }

  socket_client other{node.port, opcode::binary};
  node.introduce(other);
  CHECK(node.server.counts().evicted > 0);
  // It is over the limit for as long as it takes to evict.
  CHECK(node.server.counts().buffered_bytes <= most + 2 * limits::body_bytes);
}

TEST_CASE("each of many threads serves its own clients, and a rate is for all of them together") {
  served node{
      {.api = {.access = {.secret = {"secret"}}, .rates = {.per_address = 0.5}}, .threads = 4}};
  std::deque<tcp_client> checks;
  std::set<std::uint64_t> threads;
  for (int each = 0; each < 8; ++each) {
    checks.emplace_back(node.port).send(request_text("GET", "/healthz"));
    const client_call call = node.gateway.calls.take();
    threads.insert(number_of(call.client) % 4);
    node.server.deliver({answer_to(call, health_view{.ready = true})});
    CHECK(receive_response(checks.back()).status == 200);
  }
  CHECK(threads.size() == 4);

  // The burst is five requests, and each thread would have five of its own.
  int let_in = 0;
  while (send_once(node.port, request_text("GET", "/v1/cluster")).status == 401) ++let_in;
  CHECK(let_in >= 5);
  CHECK(let_in < 4 * 5);
}

TEST_CASE("a frame that never ends loses its socket") {
  served node{{.timeouts = {.transfer = 50ms}}};
  tcp_client writer{node.port};
  writer.send(
      request_text("GET", "/v1/ws", "",
                   "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                   "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"));
  if (receive_response(writer, false).status == 101) {
    // Text of nine bytes with an empty mask, of which one comes.
    writer.send(std::string{"\x81\x89\0\0\0\0{", 7});
  }
  writer.receive_rest();
  CHECK(node.server.counts().too_slow == 1);
}

TEST_CASE("when pushes outrun the server's thread, followers are dismissed and replies are kept") {
  delivery_box box;
  const delivery push{.client = client_id{1}, .view = nothing_view{}};
  CHECK(box.put(std::vector(delivery_box::room, push)));
  CHECK_FALSE(box.put({push, push, {.client = client_id{1}, .reply_to = 7}}));

  const std::vector<delivery> taken = box.take();
  REQUIRE(taken.size() == delivery_box::room + 2);
  CHECK(std::get<error_view>(taken[delivery_box::room].view).why == refusal::overloaded);
  CHECK(taken.back().reply_to == 7U);
}

}  // namespace
}  // namespace greenroom
