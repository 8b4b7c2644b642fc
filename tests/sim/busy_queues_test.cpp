// The work that is spared in large matches and busy queues, and what must come through anyway.

#include <catch2/catch.hpp>

#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {

TEST_CASE("the answers to a large ready check are pushed together, and the last count arrives") {
  constexpr std::uint32_t players = 40;
  sim_cluster cluster{{.rules = sim_cluster::duel_rules("teams = 40\nready_check = '30s'")}};
  for (std::uint32_t each = 0; each < players; ++each)
    cluster.node(0).enqueue(std::to_string(each), 1500);
  sim_socket& follower = cluster.node(1).connect();
  follower.send(api::follow{{subject::kind::ticket, "0"}});
  cluster.run_for(1s);
  const match_id match = cluster.ticket("0").match->id;
  const auto accept = [&](std::uint32_t player) {
    const std::string id = std::to_string(player);
    REQUIRE(error_of(cluster.node(2).ask(answer_check{id, id, match, true})).empty());
  };

  for (std::uint32_t each = 1; each < players; ++each) accept(each);
  cluster.run_for(1s);
  CHECK(follower.pushes.size() < players / 4);
  CHECK(std::get<ticket_view>(follower.pushes.back()).ready->accepted == players - 1);

  accept(0);
  cluster.run_for(100ms);
  CHECK(follower.states_pushed().back() == ticket_state::matched);
}

TEST_CASE("whoever follows a player or a match at a quiet node hears of them, however late") {
  sim_cluster cluster{{.rules = sim_cluster::duel_rules("match_timeout = '1h'")}};
  sim_socket& follower = cluster.node(1).connect();
  follower.send(api::follow{{subject::kind::player, "ana"}});
  cluster.run_for(1min);
  cluster.node(0).enqueue("ana", 1500);
  cluster.node(0).enqueue("ben", 1500);
  cluster.run_for(1s);
  REQUIRE(follower.states_pushed().back() == ticket_state::matched);

  const match_id match = cluster.match_of("ana");
  follower.send(api::follow{{subject::kind::match, to_string(match)}});
  cluster.run_for(1min + 3s);
  cluster.node(0).ask(report_result{match, {.is_void = true}});
  cluster.run_for(100ms);
  CHECK(std::get<match_view>(follower.pushes.back()).state == match_state::closed);
}

}  // namespace greenroom
