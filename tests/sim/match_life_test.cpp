// Backfill, outages and pauses, as players meet them in a whole cluster.

#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

/// Ana plays Ben.
struct duel_with_backfill : sim_cluster {
  match_id match{};

  explicit duel_with_backfill(const std::string& more = "")
      : sim_cluster{{.rules = duel_rules("backfill = true\n" + more)}} {
    for (const char* player : {"ana", "ben"}) node(0).enqueue(player, 1500);
    run_for(1s);
    match = match_of("ana");
  }

  void leave(const std::string& player) {
    REQUIRE(error_of(ask_any(leave_match{match, player, player})).empty());
  }

  void queue_as(const std::string& id, const std::string& player, bool backfill = true) {
    ticket_request request = duel_request(player, 1500);
    request.id = id;
    request.backfill = backfill;
    REQUIRE(error_of(ask_any(api::create_ticket{request})).empty());
  }
};

void take_down_for(sim_cluster& cluster, moment span) {
  for (std::size_t machine = 0; machine < 3; ++machine) cluster.crash(machine);
  cluster.run_for(span);
  for (std::size_t machine = 0; machine < 3; ++machine) cluster.world.start(machine);
  for (std::size_t machine = 0; machine < 3; ++machine) cluster.start(machine);
}

std::ptrdiff_t count_events(sim_cluster& cluster, event_kind kind) {
  return std::ranges::count(std::get<feed_view>(cluster.ask_any(api::read_events{})).events, kind,
                            &event_view::kind);
}

}  // namespace

TEST_CASE_METHOD(duel_with_backfill, "nobody is seated in a match that everyone has left") {
  leave("ana");
  leave("ben");
  queue_as("cal", "cal");
  run_for(10s);
  CHECK(state_of("cal") == ticket_state::waiting);
  queue_as("dee", "dee");
  run_for(1s);
  CHECK(match_of("cal") != match);
}

TEST_CASE_METHOD(duel_with_backfill,
                 "a leaver comes back to their side only if no other match has them") {
  leave("ana");
  queue_as("again", "ana");
  run_for(1s);
  CHECK(state_of("again") == ticket_state::waiting);
  const bool is_wanted_elsewhere = GENERATE(false, true);
  if (is_wanted_elsewhere) queue_as("cal", "cal", false);
  run_for(5s);
  CHECK((match_of("again") == match) != is_wanted_elsewhere);
}

TEST_CASE_METHOD(duel_with_backfill, "a leaver is never seated against their old side") {
  leave("ana");
  queue_as("cal", "cal");
  run_for(1s);
  REQUIRE(match_of("cal") == match);
  leave("ben");
  queue_as("again", "ana");
  run_for(30s);
  CHECK(state_of("again") == ticket_state::waiting);
}

TEST_CASE_METHOD(duel_with_backfill, "a ticket that refuses backfill lets a free seat go") {
  leave("ana");
  queue_as("cal", "cal", false);
  run_for(30s);
  CHECK(state_of("cal") == ticket_state::waiting);
}

TEST_CASE("a server keeps its match open to backfill by following or reading it") {
  duel_with_backfill cluster{R"(server_lease = "10s")"};
  const subject match{subject::kind::match, to_string(cluster.match)};
  const bool follows = GENERATE(false, true);
  if (follows) cluster.node(1).connect().send(api::follow{match});
  cluster.leave("ana");
  cluster.run_for(1min);
  cluster.queue_as("cal", "cal");
  cluster.run_for(5s);
  CHECK(cluster.state_of("cal") == (follows ? ticket_state::matched : ticket_state::waiting));

  cluster.node(2).ask(api::read{match});
  cluster.run_for(1s);
  CHECK(cluster.match_of("cal") == cluster.match);
}

TEST_CASE("players who accept while no server is free are asked once, and never penalised") {
  sim_cluster cluster{{.rules = sim_cluster::duel_rules(R"(ready_check = "5s"
allocator = { kind = "webhook", url = "http://192.0.2.1/" })")}};
  cluster.world.servers.decide = [](const match_view&) {
    return sim_allocator::fate{allocation::verdict::no_server};
  };
  for (const char* player : {"ana", "ben"}) cluster.node(0).enqueue(player, 1500);
  cluster.run_for(1s);
  const match_id offered = cluster.ticket("ana").match->id;
  for (const char* player : {"ana", "ben"})
    cluster.node(0).ask(answer_check{player, player, offered, true});
  cluster.run_for(20s);
  CHECK(count_events(cluster, event_kind::ticket_accepting) == 2);

  const bool servers_come = GENERATE(false, true);
  if (servers_come)
    cluster.world.servers.decide = [](const match_view&) { return sim_allocator::fate{}; };
  cluster.run_for(90s);
  CHECK(cluster.state_of("ana") == (servers_come ? ticket_state::matched : ticket_state::expired));
  CHECK(count_events(cluster, event_kind::cooldown_started) == 0);
}

TEST_CASE("after an outage, no newcomer is given a player who has not been heard from") {
  sim_cluster cluster{{.rules = sim_cluster::duel_rules(R"(ready_check = "5s")")}};
  cluster.node(0).enqueue("ana", 1500, 8s);
  take_down_for(cluster, 25s);
  cluster.node(1).enqueue("ben", 1500);
  cluster.run_for(2s);
  CHECK(cluster.state_of("ben") == ticket_state::waiting);

  if (GENERATE(false, true)) {
    cluster.node(2).connect().send(api::follow{{subject::kind::ticket, "ana"}});
    cluster.run_for(1s);
    CHECK(cluster.state_of("ben") == ticket_state::accepting);
  } else {
    cluster.run_for(30s);
    CHECK(cluster.ticket("ana").reason->code == "lease_expired");
    CHECK(count_events(cluster, event_kind::ticket_accepting) == 0);
  }
  CHECK(count_events(cluster, event_kind::cooldown_started) == 0);
}

TEST_CASE("tickets without a lease do not outlast a night's outage, and do outlast a short one") {
  sim_cluster cluster{{}};
  cluster.node(0).enqueue("ana", 1500);
  const bool is_overnight = GENERATE(false, true);
  take_down_for(cluster, is_overnight ? moment{8h} : moment{2min});
  cluster.node(1).enqueue("ben", 1500);
  cluster.run_for(1s);
  CHECK(cluster.state_of("ben") == (is_overnight ? ticket_state::waiting : ticket_state::matched));
  if (is_overnight) CHECK(cluster.ticket("ana").reason->code == "outage");
}

TEST_CASE("a takeover among live nodes ends no ticket, however wrong a calendar is") {
  sim_cluster cluster{{.seed = GENERATE(range<std::uint64_t>(1, 4))}};
  cluster.node(0).enqueue("ana", 1500);
  for (int round = 1; round <= 3; ++round) {
    const std::size_t sequencer = cluster.sequencer();
    for (std::size_t machine = 0; machine < 3; ++machine)
      cluster.world.upset_calendar(machine, round * 24h);
    cluster.crash(sequencer);
    cluster.start(sequencer);
    cluster.run_for(3s);
  }
  CHECK(cluster.state_of("ana") == ticket_state::waiting);
}

TEST_CASE("a paused queue makes no match through a restart, and matches at once when it opens") {
  const std::string kind = GENERATE("", "kind = 'hall'\nsize = 2");
  sim_cluster cluster{{.rules = parse_rules("[modes.duel]\ntimeout = '10s'\n" + kind, "rules")}};
  cluster.node(0).ask(set_queue_state{"duel", "", queue_state::paused});
  for (const char* player : {"ana", "ben"}) cluster.node(1).enqueue(player, 1500);
  cluster.run_for(30s);
  take_down_for(cluster, 1s);
  cluster.run_for(30s);
  CHECK_FALSE(has_ended(cluster.state_of("ana")));

  cluster.node(2).ask(set_queue_state{"duel", "", queue_state::open});
  cluster.run_for(1s);
  CHECK(cluster.match_of("ana") == cluster.match_of("ben"));
}

}  // namespace greenroom
