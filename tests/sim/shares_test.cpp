// What the cluster's limits count, and how its modes share them.

#include <catch2/catch.hpp>

#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

rulebook two_modes(const std::string& keys = "") {
  rulebook rules = sim_cluster::duel_rules(keys);
  rules.modes["other"] = rules.modes.at("duel");
  return rules;
}

struct flood_outcome {
  int taken = 0;
  error_view refused;
};

/// Tickets that are too far apart to match, until one is refused.
flood_outcome flood_mode(sim_cluster& cluster, const std::string& mode, player_request like = {}) {
  for (int taken = 0;; ++taken) {
    like.id = mode + std::to_string(taken);
    like.rating = 10'000.0 * taken;
    const client_view reply =
        cluster.node(0).ask(api::create_ticket{{.mode = mode, .players = {like}}});
    if (const auto* error = std::get_if<error_view>(&reply)) return {taken, *error};
  }
}

}  // namespace

TEST_CASE("a flood in one mode leaves room for another, at every node and after a restart") {
  rulebook rules = two_modes();
  rules.max_tickets = 100;
  sim_cluster cluster{{.rules = rules, .snapshots = {.batches = 20}}};

  const flood_outcome flood = flood_mode(cluster, "duel");
  CHECK(flood.taken == 80);
  CHECK(flood.refused.why == refusal::overloaded);
  CHECK(flood.refused.details.at("limit") == "max_tickets");
  CHECK_THAT(flood.refused.message, Catch::Contains("other modes"));

  cluster.crash(0);
  cluster.start(0);
  CHECK(error_of(cluster.node(0).ask(api::create_ticket{sim_cluster::duel_request("ana", 5)})) ==
        "overloaded");
  CHECK(flood_mode(cluster, "other").taken == 16);
}

TEST_CASE("a cluster's only mode may use all of its limits") {
  rulebook rules = sim_cluster::duel_rules();
  rules.max_tickets = 20;
  sim_cluster cluster{{.nodes = 1, .rules = rules}};
  CHECK(flood_mode(cluster, "duel").taken == 20);
}

TEST_CASE("parties cannot use up the room for tickets") {
  rulebook rules = sim_cluster::duel_rules();
  rules.max_tickets = 20;
  sim_cluster cluster{{.nodes = 1, .rules = rules}};
  int parties = 0;
  while (error_of(cluster.node(0).ask(api::enter_party{.player = {std::to_string(parties)}}))
             .empty()) {
    ++parties;
  }
  CHECK(parties == 16);
  CHECK(flood_mode(cluster, "duel").taken == 4);
}

TEST_CASE("max_ticket_mib counts what each of a ticket's queues keeps of it") {
  rulebook rules = two_modes("regions = ['a', 'b', 'c', 'd']");
  rules.max_ticket_mib = 1;
  sim_cluster cluster{{.nodes = 1, .rules = rules}};
  player_request blocker{.latency = {{"a", 9}, {"b", 9}, {"c", 9}, {"d", 9}}};
  while (blocker.blocks.size() < 1000)
    blocker.blocks.push_back(std::to_string(blocker.blocks.size()));

  const flood_outcome flood = flood_mode(cluster, "duel", blocker);
  CHECK(flood.refused.details.at("limit") == "max_ticket_mib");
  // Each queue keeps eight bytes for a block.
  CHECK(flood.taken * 4 * 8000 < 1 << 20);
  CHECK(flood_mode(cluster, "other", blocker).taken > 0);

  cluster.run_for(rules.modes.at("duel").timeout + rules.retention + 1min);
  CHECK(cluster.status().counts.at("ticket_bytes") == 0);
}

}  // namespace greenroom
