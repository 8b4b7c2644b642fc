#pragma once

#include <catch2/catch.hpp>

#include "node/net/web_server.hpp"
#include "tests/support/recording_gateway.hpp"
#include "tests/support/wire_client.hpp"

namespace greenroom {

using opcode = socket_client::opcode;

inline constexpr std::string_view ticket_json = R"({"mode": "duel", "players": [{"id": "ana"}]})";
inline constexpr std::string_view long_poll_target = "/v1/tickets/t1?after_version=1&wait=300";

/// A real server before a gateway that the test answers for.
struct served {
  explicit served(web_options options = {}) : server{on_loopback(std::move(options))} {
    server.start(gateway);
  }

  static web_options on_loopback(web_options options) {
    options.address = {"127.0.0.1", 0};
    options.timeouts.check = 10ms;
    return options;
  }

  client_call answer_next(const std::string& ticket = "t1") {
    client_call call = gateway.calls.take();
    server.deliver({answer_to(call, waiting_ticket(ticket))});
    return call;
  }

  /// Makes a call, so that the gateway knows the socket.
  client_id introduce(socket_client& socket) {
    socket.send({{"op", "follow"}, {"body", {{"ticket", "t1"}}}});
    const client_id client = answer_next().client;
    REQUIRE(socket.receive()["status"] == 200);
    return client;
  }

  recording_gateway gateway;
  web_server server;
  std::uint16_t port = server.address().port;
};

}  // namespace greenroom
