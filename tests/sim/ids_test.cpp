#include <set>

#include <catch2/catch.hpp>

#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

const sim_cluster::options with_halls{
    .nodes = 1, .rules = sim_cluster::duel_rules("[modes.live]\nkind = 'hall'")};

/// Makes a match, a public hall, a private hall and its round. Returns their ids and new cursors.
std::set<std::string> names_minted(sim_cluster& cluster, const std::string& prefix) {
  const auto start = std::get<feed_view>(cluster.ask_any(api::read_events{.from_now = true})).next;
  const auto seat = [&](const std::string& player, bool is_private) {
    cluster.node(0).ask(api::create_ticket{
        {.id = player, .mode = "live", .players = {{.id = player}}, .is_private = is_private}});
    cluster.run_for(100ms);
    return to_string(cluster.ticket(player).hall->id);
  };
  cluster.node(0).enqueue(prefix + "ana", 1500);
  cluster.node(0).enqueue(prefix + "ben", 1500);
  const std::string lobby = seat(prefix + "cal", true);
  cluster.node(0).ask(start_round{*parse_hall_id(lobby), prefix + "cal", 1});

  std::set names{lobby, seat(prefix + "dee", false), to_string(cluster.match_of(prefix + "ana")),
                 to_string(cluster.match_of(prefix + "cal"))};
  cluster.node(0).ask(cancel_ticket{prefix + "dee"});
  const auto page = std::get<feed_view>(cluster.ask_any(api::read_events{start}));
  for (const event_view& event : page.events) names.insert(to_string(event.cursor()));
  REQUIRE(names.size() > 10);
  return names;
}

}  // namespace

TEST_CASE(
    "no id and no cursor comes twice, in a new journal or in one that is put back to an earlier "
    "day") {
  sim_cluster cluster{with_halls};
  memory_journal earlier;
  if (GENERATE(false, true)) {
    names_minted(cluster, "first ");
    earlier = cluster.world.store;
  }
  const std::set<std::string> lost = names_minted(cluster, "");
  const auto lost_cursor = std::get<feed_view>(cluster.ask_any(api::read_events{})).next;
  cluster.crash(0);
  cluster.run_for(1s);

  cluster.world.store = earlier;
  cluster.start(0);

  for (const std::string& name : names_minted(cluster, "")) CHECK_FALSE(lost.contains(name));
  CHECK(error_of(cluster.ask_any(api::read_events{lost_cursor})) == "cursor_expired");
}

}  // namespace greenroom
