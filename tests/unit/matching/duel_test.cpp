#include <catch2/catch.hpp>

#include "core/matching/tickets/admission.hpp"
#include "node/config/rules_file.hpp"
#include "queue_fixture.hpp"

namespace greenroom {

using Catch::Contains;

TEST_CASE("the default window widens by 25 every 10 s up to 300, also alone in the queue") {
  const auto [waited, window] = GENERATE(table<duration, double>(
      {{0ms, 50}, {9900ms, 50}, {10s, 75}, {40s, 150}, {60s, 200}, {500s, 300}}));
  queue_fixture queue{"timeout = '10m'"};
  queue.enqueue(solo("ana"));
  queue.run_for(waited);

  CHECK(queue.explain("ana").window == window);
  CHECK(queue.explain("ana").widens_in ==
        (window < 300 ? std::optional{10s - waited % 10s} : std::nullopt));
}

TEST_CASE("the window includes its bounds") {
  const auto [gap, at] = GENERATE(
      table<double, duration>({{0, 0s}, {50, 0s}, {50.5, 10s}, {75, 10s}, {76, 20s}, {300, 100s}}));
  queue_fixture queue;
  queue.enqueue_all({solo("ana", 1500), solo("ben", 1500 + gap)});
  queue.run_for(5min);
  CHECK(queue.only_match().at == at);
}

TEST_CASE("both windows must allow the gap, unless the mode says that either will do") {
  const auto [rule, at] = GENERATE(table<std::string, duration>({{"both", 90s}, {"either", 60s}}));
  queue_fixture queue{"strategy = 'oldest_first'\nwindow_rule = '" + rule + "'"};
  queue.enqueue(solo("ana", 1500));
  queue.run_for(60s);
  queue.enqueue(solo("ben", 1620));
  queue.run_for(60s);
  CHECK(queue.only_match().at == at);
}

TEST_CASE("tickets beyond the cap both expire, and the reason names the rating window") {
  queue_fixture queue;
  queue.enqueue(solo("ana", 2600));
  queue.run_for(GENERATE(0s, 1s, 200s));
  queue.enqueue(solo("ben", 2200));
  queue.run_for(5min);

  for (const char* id : {"ana", "ben"}) {
    REQUIRE(queue.view(id).state == ticket_state::expired);
    CHECK(queue.view(id).waited == 5min);
    CHECK(queue.view(id).reason->code == "timeout");
    CHECK_THAT(queue.view(id).reason->message, Contains("rating window"));
  }
}

TEST_CASE("a ticket that was alone is told so") {
  queue_fixture queue;
  queue.enqueue(solo("ana"));
  queue.run_for(5min);
  CHECK_THAT(queue.view("ana").reason->message, Contains("too few players"));
}

TEST_CASE("with oldest_first the oldest ticket chooses, by gap and by the others' waits") {
  queue_fixture queue{"strategy = 'oldest_first'\nwindow = 50"};
  SECTION("a newcomer goes to the oldest who may have it, not to the nearest") {
    queue.enqueue_all({solo("old", 1455), solo("near", 1510)});
    queue.enqueue(solo("new", 1500));
    CHECK(queue.only_match().teams == std::set<team_tickets>{{"old"}, {"new"}});
  }
  SECTION("ten seconds of waiting make up for one point, up to two minutes") {
    const auto [gap, winner] =
        GENERATE(table<double, std::string>({{21, "patient"}, {23, "close"}}));
    queue.change_rules("strategy = 'oldest_first'\nwindow = 0\ntimeout = '1h'");
    queue.enqueue_all({solo("old", 1500), solo("patient", 1500 - gap)});
    queue.run_for(200s);
    queue.enqueue(solo("close", 1510));
    queue.change_rules("strategy = 'oldest_first'\nwindow = 50\ntimeout = '1h'");
    CHECK(queue.only_match().teams == std::set<team_tickets>{{"old"}, {winner}});
  }
}

TEST_CASE("a queue asks to be woken only when something can change") {
  queue_fixture queue;
  CHECK(queue.next_due() == never);
  queue.enqueue_all({solo("ana", 1000), solo("ben", 2000)});
  CHECK(queue.next_due() == cluster_time{5min});
  queue.enqueue(solo("cat", 1120));
  CHECK(queue.next_due() == cluster_time{30s});
  queue.run_for(5min);
  CHECK(queue.next_due() == never);
}

TEST_CASE("timers that fall due close together share their wake-ups") {
  queue_fixture queue;
  for (int i = 0; i < 1000; ++i) {
    queue.enqueue(solo("p" + std::to_string(i), 1000.0 * i));
    queue.run_for(1ms);
  }
  queue.searches = 0;
  queue.run_for(6min);
  CHECK(queue.view("p999").state == ticket_state::expired);
  CHECK(queue.searches <= 30);
}

TEST_CASE("a refused proposal returns the tickets that still wait") {
  auto rules = std::make_shared<rules_in_force>();
  rules->book = parse_rules("[modes.game]", "rules");
  match_queue queue{{.name = {"game", "default"}, .rules = rules}};
  const cluster_time now{};
  const auto waiting = [&](std::uint64_t serial) {
    return ticket_waiting{ticket_serial{serial}, ticket_body{solo(std::to_string(serial))}, now,
                          now + 5min};
  };
  queue.follow(waiting(1), now);
  queue.follow(waiting(2), now);
  const proposal first = queue.search(now).proposals.at(0);

  queue.follow(waiting(1), now);
  queue.follow(waiting(3), now);
  CHECK(queue.search(now).proposals.empty());

  queue.follow(ticket_left{ticket_serial{2}}, now);
  queue.refused(first);
  CHECK(queue.next_due() <= now);
  CHECK(queue.search(now).proposals.at(0).players.tickets() ==
        std::vector{ticket_serial{1}, ticket_serial{3}});
  CHECK_FALSE(queue.explain(ticket_serial{2}, now));
}

TEST_CASE("admission follows a change of rules") {
  const auto rules_with = [](const std::string& keys, std::uint32_t version) {
    return std::make_shared<const rules_in_force>(
        rules_in_force{version,
                       parse_rules("[modes.game]\n" + keys, "rules"),
                       {{{"game", "default"}, queue_id{version}}}});
  };
  ticket_request trio = party_of(3, "trio");
  trio.mode = "game";
  admission mode_intake;
  CHECK(std::holds_alternative<error_view>(mode_intake.admit(rules_with("", 1), trio)));
  const auto admitted =
      std::get<create_ticket>(mode_intake.admit(rules_with("team_size = 3", 2), trio));
  CHECK(admitted.rules_version == 2);
  CHECK(admitted.queues.at(0) == queue_id{2});
}

TEST_CASE("a ticket that new rules cannot serve ends with the reason, and the rest go on") {
  queue_fixture queue{"team_size = 3"};
  queue.enqueue_all({party_of(3, "trio"), solo("ana")});
  queue.change_rules("");
  CHECK(queue.view("trio").reason->code == "rules_changed");
  CHECK_THAT(queue.view("trio").reason->message, Contains("larger than a team"));
  queue.enqueue(solo("ben"));
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"ana"}, {"ben"}});
}

TEST_CASE("5,000 compatible tickets are matched in bounded slices, between which a cancel counts") {
  const auto [keys, matches] =
      GENERATE(table<std::string, std::size_t>({{"", 2499}, {"team_size = 2", 1249}}));
  queue_fixture queue{keys};
  for (int i = 0; i < 5000; ++i) queue.add_without_search(solo("p" + std::to_string(i)));

  queue.search_once();
  CHECK_FALSE(queue.matches.empty());
  CHECK(queue.waits("p4000"));
  queue.cancel("p4000");
  queue.run_for(0s);
  CHECK(queue.matches.size() == matches);
}

TEST_CASE("5,000 tickets that can never match hold up neither a newcomer nor another queue") {
  queue_fixture queue{"overlap = ['maps']\n[modes.other]"};
  for (int i = 0; i < 5000; ++i) {
    queue.add_without_search(with(solo("p" + std::to_string(i)), {{"maps", 1.0 * i}}));
  }
  for (const char* id : {"ana", "ben"}) {
    ticket_request elsewhere = solo(id);
    elsewhere.mode = "other";
    queue.add_without_search(elsewhere);
  }
  queue.search_once();
  CHECK(queue.only_match().mode == "other");
  CHECK(queue.next_due() <= cluster_time{});
  CHECK(queue.explain("p17").turned_away == std::map<std::string, std::uint32_t>{{"overlap", 256}});

  queue.add_without_search(with(solo("new"), {{"maps", 3.0}}));
  constexpr int slices_for_a_first_look = 20;
  for (int i = 0; i < slices_for_a_first_look && queue.waits("new"); ++i) queue.search_once();
  CHECK_FALSE(queue.waits("new"));
}

TEST_CASE("the one partner behind hundreds of unsuitable tickets is found") {
  queue_fixture queue{"overlap = ['maps']"};
  for (int i = 0; i < 300; ++i) {
    queue.add_without_search(with(solo("p" + std::to_string(i)), {{"maps", 1.0 * i}}));
  }
  queue.enqueue(with(solo("new"), {{"maps", 299.0}}));
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"p299"}, {"new"}});
  CHECK(queue.next_due() == cluster_time{5min});
}

TEST_CASE("a kept rating stands in only where a player brings none") {
  queue_fixture queue{"teams = 1\nwindow = 500\nratings = 'elo'\nroles = { tank = 1, damage = 4 }"};
  import_ratings kept{"game"};
  for (const char* id : {"none", "plain", "mode", "role", "other"})
    kept.players.push_back({id, {1400}});
  queue.submit(kept);
  const auto bringing = [](const char* id, const char* role, const char* key, double rating) {
    ticket_request request = solo(id, std::nullopt, {role});
    request.players[0].ratings[key] = rating;
    return request;
  };
  queue.enqueue_all({solo("none", std::nullopt, {"damage"}), solo("plain", 1510, {"damage"}),
                     bringing("mode", "damage", "game", 1520),
                     bringing("role", "tank", "game:tank", 1530),
                     bringing("other", "damage", "game:tank", 1540)});
  std::vector<double> ratings(5);
  for (const seat& taken : queue.only_match().players.teams[0].seats) {
    ratings.at(number_of(taken.ticket) - 1) = taken.rating.value();
  }
  CHECK(ratings == std::vector<double>{1400, 1510, 1520, 1530, 1400});
}

}  // namespace greenroom
