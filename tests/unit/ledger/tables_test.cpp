// Each table by itself. One that is made anew from its rows must answer as the original does.

#include <catch2/catch.hpp>

#include "core/ledger/tables/all_tables.hpp"

namespace greenroom {
namespace {

constexpr cluster_time noon{12h};

table_counts counts_of(const auto& subject) {
  table_counts counts{{"deadlines", subject.deadlines()}};
  subject.count(counts);
  return counts;
}

template <class Table>
Table reloaded(const Table& original) {
  Table copy{original.rows()};
  CHECK(counts_of(copy) == counts_of(original));
  CHECK(copy.next_due() == original.next_due());
  return copy;
}

void check_is_blank(const auto& subject) {
  for (const auto& entry : counts_of(subject)) {
    CAPTURE(entry.first);
    CHECK(entry.second == 0);
  }
}

ticket_record record_of(const std::string& id, const std::string& player) {
  return {.body = ticket_body{{.id = id, .players = {{.id = player}}}}, .queues = {queue_id{3}}};
}

}  // namespace

TEST_CASE("the ticket table finds a ticket by id, player and queue until it is erased") {
  ticket_table tickets;
  const ticket_serial first = tickets.add(record_of("t", "ana"));
  CHECK(reloaded(tickets).live_of("ana") == first);
  CHECK(reloaded(tickets).in_queue(queue_id{3}).contains(first));

  tickets.edit(first).state = ticket_state::matched;
  tickets.end(first, tickets.edit(first));
  CHECK(tickets.in_queue(queue_id{3}).empty());
  const ticket_serial second = tickets.add(record_of("t", "ana"));
  tickets = reloaded(tickets);
  CHECK(tickets.with_id("t") == second);
  CHECK(tickets.last_matched_of("ana") == first);

  tickets.edit(second).state = ticket_state::cancelled;
  tickets.end(second, tickets.edit(second));
  tickets.erase(second);
  CHECK(reloaded(tickets).with_id("t") == ticket_serial{});
  tickets.erase(first);
  check_is_blank(tickets);
}

TEST_CASE("the ticket table tells apart two players of one ticket whose hashes collide") {
  // An index keeps a hash's lowest 32 bits, and its highest 6 choose the shard.
  constexpr std::uint64_t kept_bits = 0xfc00'0000'ffff'ffff;
  absl::flat_hash_map<std::uint64_t, int> by_hash;
  int second = 0;
  const auto hash_of = [](int name) { return name_hash{}(std::to_string(name)) & kept_bits; };
  while (by_hash.try_emplace(hash_of(second), second).second) ++second;
  const std::string ana = std::to_string(by_hash.at(hash_of(second)));
  const std::string ben = std::to_string(second);

  ticket_table tickets;
  const auto play = [&](const ticket_request& request) {
    const ticket_serial serial = tickets.add({.body = ticket_body{request}});
    tickets.edit(serial).state = ticket_state::matched;
    tickets.end(serial, tickets.edit(serial));
    return serial;
  };
  const ticket_serial both = play({.id = "both", .players = {{.id = ana}, {.id = ben}}});
  const ticket_serial alone = play({.id = "alone", .players = {{.id = ben}}});
  CHECK(tickets.matched_tickets_of(ana) == std::vector{both});
  CHECK(tickets.matched_tickets_of(ben) == std::vector{alone, both});

  tickets.erase(both);
  tickets.erase(alone);
  check_is_blank(tickets);
}

TEST_CASE("the lease table runs a lease only while no node keeps it") {
  constexpr ticket_serial ticket{7};
  lease_table leases;
  leases.open(ticket, 10s, noon);
  CHECK(reloaded(leases).next_due() == noon + 10s);

  for (const std::uint32_t node : {1, 2}) leases.renew(ticket, incarnation{node}, true, noon);
  leases.restart_those_kept_by(incarnation{1}, noon + 1min);
  CHECK(leases.next_due() == never);
  leases.restart_those_kept_by(incarnation{2}, noon + 2min);
  CHECK(leases.next_due() == noon + 2min + 10s);

  leases.erase(leases.first_due());
  check_is_blank(leases);
}

TEST_CASE("the cooldown table doubles a player's cooldown until it has forgotten them") {
  const cooldown_rules rules{.start = 30s, .max = 100s, .forget_after = 1h};
  cooldown_table cooldowns;
  CHECK(cooldowns.start("ana", rules, noon) == 30s);
  cooldowns = reloaded(cooldowns);
  CHECK(cooldowns.left_for("ana", noon + 10s) == 20s);
  CHECK_FALSE(cooldowns.left_for("ana", noon + 30s));
  CHECK_FALSE(cooldowns.left_for("ben", noon));
  CHECK(cooldowns.start("ana", rules, noon) == 60s);
  CHECK(cooldowns.start("ana", rules, noon) == 100s);
  CHECK(cooldowns.next_due() == noon + 100s + 1h);

  cooldowns.erase(cooldowns.first_due());
  check_is_blank(cooldowns);
  CHECK(cooldowns.start("ana", rules, noon + 2h) == 30s);
}

TEST_CASE("the rating table keeps one rating for each player and mode, and pages through a mode") {
  rating_table ratings;
  ratings.store("ana", "duel", {1500}, 24h);
  ratings.store("ana", "teams", {900}, 24h);
  ratings.store("ben", "duel", {1400}, 24h);
  ratings.store("ana", "duel", {1510}, 24h);
  ratings = reloaded(ratings);

  CHECK(ratings.ids_of("ana").size() == 2);
  CHECK(ratings.of("ana", "duel")->is == skill{1510});
  CHECK(ratings.of("ana", "teams")->is == skill{900});
  CHECK(ratings.of("ana", "teams")->rated == 24h);
  CHECK(ratings.of("ben", "teams") == nullptr);
  const auto as_kept = [](const rating_record& kept) { return kept.is; };
  const ratings_view rest =
      ratings.page("duel", ratings.page("duel", 0, 1, as_kept).next.value(), 5, as_kept);
  CHECK(rest.players == std::vector<rated_player>{{"ben", {1400}}});
  CHECK_FALSE(rest.next);
}

TEST_CASE("the meeting table renews a meeting, with those who are there now") {
  meeting_table meetings;
  meetings.record(match_id{1}, {{"ana"}, {"ben"}}, noon, 1min);
  meetings.record(match_id{1}, {{"ana"}, {"cal"}}, noon + 5s, 1min);
  std::vector<meeting> met;
  for (const char* player : {"ben", "cal"}) reloaded(meetings).add_meetings_of(player, met);

  REQUIRE(met.size() == 1);
  CHECK(met[0].team == 1);
  CHECK(met[0].at == noon + 5s);
  CHECK(meetings.next_due() == noon + 65s);
  meetings.erase(meetings.first_due());
  check_is_blank(meetings);
}

TEST_CASE("the table of wrong codes limits a player, and all players in short codes") {
  const guess_limits limits{.per_player = 2, .per_cluster = 2};
  wrong_code_table codes;
  CHECK(codes.add("ana", "AAAAAA", noon, format_version));
  CHECK_FALSE(codes.add("ana", "AAAAAA", noon, format_version));
  CHECK(codes.add("ben", "CCCCCC", noon + 1s, format_version));
  codes = reloaded(codes);

  CHECK_FALSE(codes.allows_try("ana", "", limits, format_version));
  CHECK_FALSE(codes.allows_try("cal", "DDDDDD", limits, format_version));
  CHECK(codes.allows_try("cal", "", limits, format_version));
  while (codes.next_due() != never) codes.erase(codes.first_due());
  check_is_blank(codes);
}

TEST_CASE("the feed drops its oldest events, by age or by place, and its places go on") {
  event_feed feed;
  for (const duration age : {3s, 2s, 1s}) feed.add({.at = noon - age});
  feed.trim(noon - 3s);
  CHECK(feed.start() == event_id{1});
  feed.drop_up_to(event_id{3});
  check_is_blank(feed);

  feed = reloaded(feed);
  feed.begin_term(77, false);
  CHECK(feed.cursor_at(feed.add({})) == feed_cursor{event_id{4}, 77});
  CHECK(feed.cursor_at(event_id{3}).term == 0);
}

TEST_CASE("the match table lists claims apart from matches") {
  match_table matches;
  for (const std::uint64_t id : {1, 2}) matches.add_claim(match_id{id}, {});
  matches.set_awaits_server(match_id{2}, true);
  matches.start(match_id{1});
  matches = reloaded(matches);
  CHECK(matches.forming() == absl::btree_set<match_id>{match_id{2}});
  CHECK(matches.awaiting_server() == matches.forming());

  matches.set_awaits_server(match_id{2}, false);
  for (const std::uint64_t id : {1, 2}) matches.erase(match_id{id});
  check_is_blank(matches);
}

TEST_CASE("the hall table frees a code when its hall ends, and gives up a kept seat once") {
  constexpr hall_id id{5};
  hall_table halls;
  halls.add(id, {.members = {{{"ana"}, "", ticket_serial{1}}}, .room = private_room{{"CODE"}}});
  halls.keep_seat(id, halls.edit(id).members.front());
  halls = reloaded(halls);
  CHECK(halls.with_code("CODE") == id);
  CHECK(halls.take_kept_seat("ana") == id);
  CHECK(halls.take_kept_seat("ana") == hall_id{});

  halls.edit(id).members.clear();
  halls.end(id, noon);
  CHECK(reloaded(halls).with_code("CODE") == hall_id{});
  halls.erase(halls.first_due());
  check_is_blank(halls);
}

TEST_CASE("the table of ready checks counts a seat's answer once") {
  ready_check_table checks;
  checks.open(match_id{1}, 2, 10s);
  CHECK(checks.accept(match_id{1}, 1));
  CHECK_FALSE(checks.accept(match_id{1}, 1));
  checks.excuse_all();
  CHECK(checks.at(match_id{1}).accepted_count() == 1);
  CHECK(checks.at(match_id{1}).is_excused);
}

TEST_CASE("the backfill table gives newcomers empty seats before those of bots") {
  backfill_table backfills;
  backfills.open(match_id{1}, {{.max = 3}});
  lineup players{.teams = {{.bots = 1, .seats = {{}}}}};
  for (const int bots_left : {1, 0}) {
    backfills.at(match_id{1}).add_newcomers(players, {.teams = {{.seats = {{}}}}});
    CHECK(players.teams[0].bots == bots_left);
  }
}

}  // namespace greenroom
