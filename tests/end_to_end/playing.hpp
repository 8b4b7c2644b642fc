#pragma once

#include <string>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "node/net/address.hpp"
#include "tests/processes/eventually.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/solo_ticket.hpp"
#include "tests/processes/test_cluster.hpp"
#include "tests/support/wire_client.hpp"

namespace greenroom {

using nlohmann::json;
using opcode = socket_client::opcode;

/// Equal ratings match at once, and ratings 400 apart never do.
inline constexpr const char* duel_config = R"(
[modes.duel]
strategy = "oldest_first"
)";

inline json duel_ticket(const std::string& player, double rating = 1500) {
  return solo_ticket("duel", player, rating);
}

inline std::uint16_t port_of(const test_cluster& cluster, std::size_t index) {
  return parse_address(cluster.url(index).substr(std::size("http://") - 1)).port;
}

/// The size of one of a node's tables.
inline std::size_t count_at(const test_cluster& cluster, std::size_t index, const char* table) {
  return cluster.get(index, "/v1/cluster").body.at("counts").at(table);
}

/// Long-polls a ticket until it has ended.
inline json ended_ticket(const test_cluster& cluster, std::size_t index, const std::string& id) {
  json ticket{{"version", 0}};
  REQUIRE(eventually([&] {
    const std::string query = "?wait=5&after_version=" + ticket.at("version").dump();
    ticket = cluster.get(index, "/v1/tickets/" + id + query).body;
    return ticket.at("state") == "matched" || ticket.contains("reason");
  }));
  return ticket;
}

/// A read has them where a push has not, and they change with the time of day.
inline json without_join_tokens(json match) {
  for (json& team : match.at("teams")) {
    for (json& player : team.at("players")) CHECK(player.erase("join_token") == 1);
  }
  return match;
}

/// Repeats a call after a 503, as a client should: a loaded machine can cause a takeover.
inline json insist_on(socket_client& socket, const std::string& op,
                      const json& body = json::object()) {
  json reply;
  REQUIRE(eventually([&] {
    reply = socket.call(op, body);
    return reply.at("status") != 503;
  }));
  return reply;
}

/// Reads pushes until one of this kind is as wanted.
template <class Wanted>
json await_push(socket_client& socket, const std::string& kind, Wanted is_wanted) {
  for (;;) {
    const json push = socket.receive();
    if (push.at("push") == kind && is_wanted(push.at("body"))) return push.at("body");
  }
}

inline json await_state(socket_client& socket, const std::string& state) {
  return await_push(socket, "ticket", [&](const json& body) { return body.at("state") == state; });
}

}  // namespace greenroom
