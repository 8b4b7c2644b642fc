#include <algorithm>
#include <set>

#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

using verdict = allocation::verdict;
using fate = sim_allocator::fate;

std::string webhook(const std::string& more = "") {
  return R"(allocator = { kind = "webhook", url = "http://192.0.2.1/")" + more + " }\n";
}

void enqueue_pair(sim_cluster& cluster) {
  cluster.node(0).enqueue("ana", 1500);
  cluster.node(1).enqueue("ben", 1500);
}

void wait_until(sim_cluster& cluster, const std::string& ticket, ticket_state state) {
  for (int looks = 0; looks < 2000 && cluster.state_of(ticket) != state; ++looks)
    cluster.run_for(5ms);
  REQUIRE(cluster.state_of(ticket) == state);
}

answer_check acceptance(sim_cluster& cluster, const std::string& player) {
  return {player, player, cluster.ticket(player).match->id, true};
}

std::vector<event_view> feed_of(sim_cluster& cluster, event_kind kind) {
  auto events = std::get<feed_view>(cluster.ask_any(api::read_events{})).events;
  std::erase_if(events, [&](const event_view& event) { return event.kind != kind; });
  return events;
}

ticket_request pinging(const std::string& player, double eu, double us) {
  ticket_request request = sim_cluster::duel_request(player, 1500);
  request.players[0].latency = {{"eu", eu}, {"us", us}};
  return request;
}

fate only_us_has_servers(const match_view& match) {
  return {match.players->region == "us" ? verdict::allocated : verdict::no_server};
}

void carry_out(sim_cluster& cluster, const api::operation& operation) {
  REQUIRE_FALSE(std::holds_alternative<error_view>(cluster.ask_any(operation)));
}

}  // namespace

TEST_CASE("a player who comes back at another node gets the offer and its remaining time") {
  sim_cluster cluster{{.rules = sim_cluster::duel_rules(R"(ready_check = "15s")")}};
  sim_socket& dropped = cluster.node(0).connect();
  dropped.send(api::create_ticket{sim_cluster::duel_request("ana", 1500), true});
  cluster.run_for(100ms);
  dropped.hang_up();
  cluster.node(1).enqueue("ben", 1500);
  cluster.run_for(3s);

  sim_socket& again = cluster.node(2).connect();
  again.send(api::follow{{subject::kind::ticket, "ana"}});
  cluster.run_for(100ms);

  const auto offer = std::get<ticket_view>(again.pushes.at(0));
  CHECK(offer.state == ticket_state::accepting);
  CHECK(offer.ready->expires_in > 11'500ms);
  CHECK(offer.ready->expires_in < 12'500ms);
}

TEST_CASE("nobody is penalised if the cluster is down while a check runs out") {
  sim_cluster cluster{{.rules = sim_cluster::duel_rules(R"(ready_check = "5s")")}};
  enqueue_pair(cluster);
  wait_until(cluster, "ana", ticket_state::accepting);
  const match_id first = cluster.ticket("ana").match->id;

  const bool is_a_pause = GENERATE(false, true);
  for (std::size_t machine = 0; machine < 3; ++machine) {
    is_a_pause ? cluster.world.pause(machine, 30s) : cluster.crash(machine);
  }
  cluster.run_for(30s);
  for (std::size_t machine = 0; machine < 3; ++machine) cluster.start(machine);
  cluster.run_for(7s);

  REQUIRE(cluster.state_of("ana") == ticket_state::accepting);
  CHECK(cluster.ticket("ana").match->id != first);
  CHECK(cluster.status().counts.at("cooldowns") == 0);
}

TEST_CASE("an allocator that drops its reply is asked again for the same match") {
  sim_cluster cluster{{.rules = sim_cluster::duel_rules(webhook())}};
  sim_allocator& servers = cluster.world.servers;
  servers.is_idempotent = GENERATE(true, false);
  servers.decide = [&](const match_view&) {
    return fate{servers.calls.size() == 1 ? verdict::unanswered : verdict::allocated};
  };
  enqueue_pair(cluster);
  cluster.run_for(2s);

  REQUIRE(servers.calls.size() == 2);
  CHECK(servers.calls[0].match == to_string(cluster.match_of("ana")));
  CHECK(servers.calls[1].match == servers.calls[0].match);
  CHECK(cluster.ticket("ana").match->server->id == cluster.ticket("ben").match->server->id);
}

TEST_CASE("a server that takes 30 s to start keeps its claim") {
  const bool says_so = GENERATE(true, false);
  sim_cluster cluster{
      {.rules = sim_cluster::duel_rules(webhook(says_so ? "" : R"(, timeout = "45s")"))}};
  sim_allocator& servers = cluster.world.servers;
  servers.decide = [&](const match_view&) {
    if (!says_so) return fate{.takes = 30s};
    return fate{cluster.world.time.now() < servers.calls[0].at + 30s ? verdict::starting
                                                                     : verdict::allocated};
  };
  enqueue_pair(cluster);

  cluster.run_for(29s);
  CHECK(cluster.state_of("ana") == ticket_state::reserved);
  CHECK_FALSE(cluster.ticket("ana").match->server);
  cluster.run_for(3s);
  CHECK(to_string(cluster.match_of("ana")) == servers.calls[0].match);
}

TEST_CASE("a minute without servers costs few calls, and matching resumes with the oldest") {
  const bool is_hall = GENERATE(false, true);
  sim_cluster cluster{
      {.rules = parse_rules(std::string{"[modes.duel]\n"} +
                                (is_hall ? "kind = \"hall\"\nsize = 2\n" : "") + webhook(),
                            "rules")}};
  sim_allocator& servers = cluster.world.servers;
  const verdict trouble = GENERATE(verdict::no_server, verdict::failed);
  servers.decide = [&](const match_view&) { return fate{trouble}; };
  for (int i = 0; i < 40; ++i) {
    cluster.node(0).enqueue("p" + std::to_string(i), 1500);
    cluster.run_for(100ms);
  }
  cluster.run_for(1min);

  CHECK(servers.calls.size() < 25);
  CHECK(cluster.status().queues.at(0).short_of_servers);
  const auto why = std::get<explain_view>(cluster.ask_any(api::explain_ticket{"p39"}));
  CHECK(why.queues.at(0).short_of_servers);

  servers.decide = [](const match_view&) { return fate{}; };
  cluster.run_for(6s);
  for (int i = 0; i < 40; ++i) {
    const ticket_view ticket = cluster.ticket("p" + std::to_string(i));
    CHECK(ticket.state == ticket_state::matched);
    CHECK(ticket.waited > 1min);
  }
  CHECK_FALSE(cluster.status().queues.at(0).short_of_servers);
}

TEST_CASE("a region without servers sends nobody past their latency, and holds up no other") {
  sim_cluster cluster{
      {.rules = sim_cluster::duel_rules(
           "regions = [\"eu\", \"us\"]\nmax_latency = 80\ntimeout = \"20s\"\n" + webhook())}};
  cluster.world.servers.decide = only_us_has_servers;
  for (const char* player : {"ana", "ben"})
    cluster.node(0).ask(api::create_ticket{pinging(player, 30, 140)});
  cluster.run_for(2s);
  for (const char* player : {"cal", "dee"})
    cluster.node(0).ask(api::create_ticket{pinging(player, 140, 30)});
  cluster.run_for(200ms);
  CHECK(cluster.ticket("cal").state == ticket_state::matched);

  cluster.run_for(25s);
  const ticket_view ana = cluster.ticket("ana");
  CHECK(ana.state == ticket_state::expired);
  CHECK(ana.reason->code == "no_capacity");

  for (const char* player : {"eve", "fay"})
    cluster.node(0).ask(api::create_ticket{pinging(player, 30, 70)});
  cluster.run_for(200ms);
  const auto match = cluster.ticket("eve").match;
  CHECK(match->players->region == "us");
  CHECK(match->players->teams[0].seats[0].latency == 70);
}

TEST_CASE("no more calls are open than max_calls, and every match gets its turn") {
  sim_cluster cluster{{.rules = sim_cluster::duel_rules(webhook(", max_calls = 4"))}};
  cluster.world.servers.decide = [](const match_view&) { return fate{.takes = 2s}; };
  sim_socket& backend = cluster.node(0).connect();
  for (int i = 0; i < 40; ++i) {
    backend.send(api::create_ticket{sim_cluster::duel_request("p" + std::to_string(i), 1500)});
  }
  cluster.run_for(11s);

  CHECK(cluster.world.servers.most_open == 4);
  CHECK(feed_of(cluster, event_kind::match_started).size() == 20);
}

TEST_CASE("a new coordinator finishes what a dead one began, at every step") {
  sim_cluster cluster{{.seed = GENERATE(range<std::uint64_t>(1, 4)),
                       .rules = sim_cluster::duel_rules("ready_check = \"15s\"\n" + webhook())}};
  sim_allocator& servers = cluster.world.servers;
  servers.is_idempotent = false;
  servers.decide = [](const match_view&) { return fate{.takes = 1s}; };
  const std::size_t owner = cluster.owner_of("duel");
  enqueue_pair(cluster);
  wait_until(cluster, "ana", ticket_state::accepting);
  const match_id match = cluster.ticket("ana").match->id;

  enum step { offered, half_accepted, calling, replied, committing };
  const step dies_at = GENERATE(offered, half_accepted, calling, replied, committing);
  const auto reach = [&](step now) {
    if (now == dies_at) cluster.crash(owner);
  };
  reach(offered);
  carry_out(cluster, acceptance(cluster, "ana"));
  reach(half_accepted);
  carry_out(cluster, acceptance(cluster, "ben"));
  cluster.world.run_until([&] { return !servers.calls.empty(); }, 10s);
  reach(calling);
  cluster.run_for(servers.calls.at(0).at + 1s + 1us - cluster.world.time.now());
  reach(replied);
  cluster.run_for(1ms);
  reach(committing);
  cluster.run_for(5s);

  CHECK(cluster.match_of("ana") == match);
  CHECK(cluster.match_of("ben") == match);
  CHECK(servers.allocated_to.at(cluster.ticket("ana").match->server->id) == to_string(match));
  CHECK(feed_of(cluster, event_kind::match_started).size() == 1);
}

TEST_CASE("a private hall's round waits for its server, and can be started again without one") {
  sim_cluster cluster{
      {.rules = parse_rules("[modes.duel]\nkind = \"hall\"\n" + webhook(), "rules")}};
  sim_allocator& servers = cluster.world.servers;
  servers.decide = [&](const match_view&) {
    return fate{servers.calls.size() == 1 ? verdict::no_server : verdict::allocated, 1s};
  };
  ticket_request opener = sim_cluster::duel_request("ana", 1500);
  opener.is_private = true;
  const auto hall = std::get<ticket_view>(cluster.ask_any(api::create_ticket{opener})).hall;
  const auto start = [&] {
    return std::get<match_view>(cluster.ask_any(start_round{hall->id, "ana", 1})).id;
  };

  const match_id failed = start();
  CHECK(start() == failed);
  cluster.run_for(10s);
  CHECK(cluster.state_of("ana") == ticket_state::seated);

  const match_id played = start();
  cluster.run_for(2s);
  CHECK(cluster.match_of("ana") == played);
  CHECK(start() == played);
}

TEST_CASE("of five who queue for a six-seat match that holds two, four are seated") {
  sim_cluster cluster{
      {.rules = sim_cluster::duel_rules(
           "teams = 1\nteam_size = { min = 3, max = 6, after = \"1s\" }\nbackfill = true\n")}};
  for (const char* player : {"ana", "ben", "cal"}) cluster.node(0).enqueue(player, 1500);
  cluster.run_for(2s);
  const match_id match = cluster.match_of("ana");
  carry_out(cluster, leave_match{match, "cal", "cal"});
  if (GENERATE(false, true)) cluster.crash(cluster.owner_of("duel"));

  const std::vector<std::string> five{"dee", "eve", "fay", "gus", "hal"};
  for (const std::string& player : five)
    carry_out(cluster, api::create_ticket{sim_cluster::duel_request(player, 1500)});
  cluster.run_for(5s);

  CHECK(std::get<match_view>(cluster.ask_any(api::read{{subject::kind::match, to_string(match)}}))
            .tickets.size() == 6);
  for (std::size_t i = 0; i < 4; ++i) CHECK(cluster.match_of(five[i]) == match);
  CHECK(cluster.state_of("hal") == ticket_state::waiting);
}

TEST_CASE("a long poll of the feed wakes at the next event, and its cursor outlives the cluster") {
  sim_cluster cluster{{.snapshots = {.batches = 5}}};
  cluster.node(0).enqueue("ana", 1500);
  sim_socket& backend = cluster.node(1).connect();
  backend.send(api::read_events{.from_now = true, .wait = 30s});
  cluster.run_for(5s);
  CHECK(backend.replies.empty());

  cluster.node(2).enqueue("ben", 2500);
  cluster.run_for(50ms);
  const auto page = std::get<feed_view>(backend.replies.at(0));
  CHECK(page.events.at(0).ticket->body.id() == "ben");

  cluster.node(0).ask(cancel_ticket{"ana"});
  cluster.run_for(5s);
  for (std::size_t machine = 0; machine < 3; ++machine) cluster.crash(machine);
  cluster.start(2);
  const auto rest = std::get<feed_view>(cluster.ask_any(api::read_events{page.next}));
  REQUIRE(rest.events.size() == 1);
  CHECK(rest.events[0].kind == event_kind::ticket_cancelled);
  cluster.run_for(5min);
  CHECK(error_of(cluster.ask_any(api::read_events{page.next})) == "cursor_expired");
}

TEST_CASE("a player's token shows nothing of others, and keeps no lease of theirs") {
  sim_cluster cluster{{}};
  cluster.node(0).enqueue("ana", 1500, 2s);
  sim_socket& eve = cluster.node(1).connect();
  eve.player = "eve";
  eve.send(api::follow{{subject::kind::ticket, "ana"}});
  eve.send(api::follow{{subject::kind::player, "ana"}});
  eve.send(api::read{{subject::kind::ticket, "ana"}, 1, 30s});
  eve.send(api::explain_ticket{"ana"});
  eve.send(cancel_ticket{"ana", "eve"});
  cluster.run_for(3s);

  REQUIRE(eve.replies.size() == 5);
  for (const client_view& reply : eve.replies) CHECK(error_of(reply) == "forbidden");
  CHECK(eve.pushes.empty());
  CHECK(cluster.ticket("ana").reason->code == "lease_expired");
}

TEST_CASE("a player who has left a match hears no more of it") {
  sim_cluster cluster{{}};
  enqueue_pair(cluster);
  cluster.run_for(1s);
  const std::string match = to_string(cluster.match_of("ana"));
  sim_socket& ana = cluster.node(2).connect();
  ana.player = "ana";
  ana.send(api::follow{{subject::kind::match, match}});
  cluster.run_for(1s);

  carry_out(cluster, leave_match{*parse_match_id(match), "ana", "ana"});
  cluster.run_for(1s);
  carry_out(cluster, report_result{*parse_match_id(match), {{1, 2}}});
  cluster.run_for(1s);

  REQUIRE(ana.pushes.size() == 2);
  CHECK(std::get<match_view>(ana.pushes[1]).state == match_state::playing);
}

TEST_CASE("larger teams in new rules add no seat to a match that is being filled") {
  const auto rules_with = [](const std::string& most) {
    return sim_cluster::duel_rules(
        "teams = 1\nbackfill = true\nready_check = \"15s\"\n"
        "team_size = { min = 2, after = \"1s\", max = " +
        most + " }\n");
  };
  sim_cluster cluster{{.rules = rules_with("3")}};
  enqueue_pair(cluster);
  wait_until(cluster, "ana", ticket_state::accepting);
  for (const char* player : {"ana", "ben"}) carry_out(cluster, acceptance(cluster, player));
  for (const char* player : {"cal", "dee"}) cluster.node(0).enqueue(player, 1500);
  wait_until(cluster, "cal", ticket_state::accepting);

  carry_out(cluster, apply_rules{rules_with("6")});
  cluster.run_for(3s);

  CHECK(cluster.world.failures.empty());
  CHECK(cluster.ticket("cal").match->id == cluster.ticket("dee").match->id);
  CHECK(cluster.ticket("cal").match->id != cluster.match_of("ana"));
}

}  // namespace greenroom
