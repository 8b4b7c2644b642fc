#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {

using Catch::Contains;

TEST_CASE("explain counts the candidates by the rule that turns them away") {
  queue_fixture queue{"same = ['build']"};
  ticket_request eve = solo("eve", 1490);
  eve.players[0].blocks = {"ana", "far"};
  queue.enqueue_all({solo("ana", 1500), solo("far", 1620), solo("farther", 2500), eve,
                     with(solo("old", 1500), {{"build", "0.9"}})});
  queue.run_for(4s);

  const explanation told = queue.explain("ana");
  CHECK(told.mode == "game");
  CHECK(told.candidates == 4);
  CHECK(told.turned_away ==
        std::map<std::string, std::uint32_t>{{"blocks", 1}, {"same", 1}, {"window", 2}});
  CHECK(told.widens_in == 6s);
  CHECK(told.expected_wait == 26s);
  CHECK(told.summary ==
        "Waiting for 1 more player. The rating window allows a gap of 50 (window), which turned "
        "away 2 of 4 other tickets. This ticket's rating is 1500, and the nearest of theirs is "
        "1620. That gives way far enough in 26 s.");
  CHECK(told.blamed == std::vector<blamed_rule>{{.rule = "window", .gives_way_in = 26s}});
  CHECK_FALSE(queue.explain("farther").expected_wait);
}

TEST_CASE("where nobody plays a role, the explanation says how many of it are missing") {
  queue_fixture queue{"roles = { tank = 1, damage = 3, support = 1 }"};
  for (int i = 0; i < 12; ++i)
    queue.enqueue(solo(fmt::format("p{}", i), 1500, {i < 2 ? "tank" : "damage"}));

  const explanation told = queue.explain(GENERATE("p0", "p11"));
  CHECK(told.summary ==
        "Waiting for 2 support players (roles). With its own, 10 damage players and 2 tank players "
        "are in range.");
  CHECK(told.blamed == std::vector<blamed_rule>{{.rule = "roles", .role = "support"}});
  CHECK_FALSE(told.expected_wait);
  queue.enqueue(solo("both", 1500, {"damage", "tank"}));
  CHECK_THAT(
      queue.explain("p0").summary,
      Contains("13 players are in range, who can stand for 11 damage players and 3 tank players"));
  queue.run_for(5min);
  CHECK_THAT(queue.view("p0").reason->message, Contains("lacked 2 support players (roles)"));
  CHECK_THAT(queue.view("p11").reason->message, Contains("lacked 2 support players (roles)"));
}

TEST_CASE("those who came and went count, and not only the one who is stuck too") {
  queue_fixture queue{"same = ['build']\ndistance = { mood = 100, level = 20 }"};
  const auto player = [](const std::string& id, const char* build, double level) {
    return with(solo(id), {{"build", build}, {"level", level}, {"mood", 1.0}});
  };
  queue.enqueue_all({player("veteran", "1.0", 90), player("stale", "0.9", 90)});
  for (int i = 0; i < 40; ++i) {
    queue.enqueue(player(fmt::format("p{}", i), "1.0", 10));
    queue.run_for(1s);
  }

  const explanation told = queue.explain("veteran");
  CHECK(told.summary ==
        "Waiting for 1 more player. Two players' level may differ by at most 20 (distance), which "
        "turned away 40 of 41 other tickets. This ticket's level is 90, and the nearest of theirs "
        "is 10. That will never give way.");
  CHECK(told.turned_away == std::map<std::string, std::uint32_t>{{"distance", 40}, {"same", 1}});
  CHECK(told.is_stuck);
  queue.run_for(5min);
  CHECK_THAT(queue.view("veteran").reason->message, Contains("level") && Contains("(distance)"));
}

TEST_CASE("a ping above the cap is told with the cap, and when that gives way") {
  queue_fixture queue{"max_latency = { start = 50, step = 25, every = '15s', max = 150 }"};
  ticket_request far = solo("far");
  far.players[0].latency = {{"default", 95}};
  queue.enqueue(far);
  queue.run_for(4s);

  const explanation told = queue.explain("far");
  CHECK(told.summary_for_players ==
        "The latency cap allows a ping of 50 ms (max_latency), which keeps the ticket out of this "
        "region. This ticket's ping is 95 ms. That gives way far enough in 26 s.");
  CHECK_FALSE(told.widens_in);
}

TEST_CASE("a rule between teams is named with its bound, the gap, and when it gives way") {
  queue_fixture queue{
      "team_size = 2\nwindow = false\nmax_team_gap = { start = 20, steps = { '30s' = 200 } }"};
  queue.enqueue_all({solo("ana", 1800), solo("ben", 1500), solo("cal", 1500), solo("dee", 1500)});
  queue.run_for(10s);

  const explanation told = queue.explain("ana");
  CHECK(told.summary ==
        "Enough players are in range. The teams' mean ratings may differ by at most 20 "
        "(max_team_gap), which keeps them from a match. This ticket's rating is 1800. In the "
        "match that was tried, the gap is 150. That gives way far enough in 20 s.");
  CHECK(told.expected_wait == 20s);
}

TEST_CASE("a count that nobody meets is named with its value") {
  queue_fixture queue{
      "counts = [{ attribute = 'class', value = 'medic', min = 1, per = 'match' }]"};
  for (const char* id : {"ana", "ben"}) queue.enqueue(with(solo(id), {{"class", "scout"}}));
  CHECK_THAT(queue.explain("ana").summary,
             Contains(R"(at least 1 of the players must have the class "medic" (counts))") &&
                 Contains(R"(class is "scout")") && Contains("never give way"));
}

TEST_CASE("a rule that never gives way is not given the time of one that does") {
  queue_fixture queue{
      "teams = 1\nteam_size = 2\ncounts = [{ attribute = 'class', value = 'medic', min = 1 }]"};
  queue.enqueue_all({with(solo("ana"), {{"class", "scout"}}),
                     with(solo("ben"), {{"class", "scout"}}),
                     with(solo("doc", 1600), {{"class", "medic"}})});
  CHECK(queue.explain("ana").blamed ==
        std::vector<blamed_rule>{{"counts", "class"}, {.rule = "window", .gives_way_in = 20s}});
}

TEST_CASE("rules that keep players apart only together are each named") {
  queue_fixture queue{"team_size = 2\nteam_same = ['clan']\nteam_distinct = ['clan']"};
  for (int i = 0; i < 4; ++i)
    queue.enqueue(with(solo(fmt::format("p{}", i)), {{"clan", i < 3 ? "owls" : "bats"}}));
  CHECK(queue.explain("p0").blamed ==
        std::vector<blamed_rule>{{"team_distinct", "clan"}, {"team_same", "clan"}});
}

TEST_CASE("no time is promised that rests on tickets whose like keep going to other matches") {
  queue_fixture queue{"strategy = 'oldest_first'"};
  queue.enqueue(solo("high", 1700));
  for (int i = 0; i < 21; ++i) {
    queue.run_for(500ms);
    queue.enqueue(solo(fmt::format("p{}", i)));
  }
  const explanation told = queue.explain("high");
  CHECK_FALSE(told.expected_wait);
  CHECK(told.blamed == std::vector<blamed_rule>{{"window"}});
  CHECK_THAT(told.summary,
             Contains("50 for the newer of two tickets") && Contains("matched or gone before"));
}

TEST_CASE("no time is promised with players whom an older ticket would get first") {
  queue_fixture queue{"teams = 1\nroles = { tank = 1, damage = 1 }"};
  queue.enqueue_all({solo("first", 1500, {"damage"}), solo("second", 1500, {"damage"}),
                     solo("tank", 1600, {"tank"})});
  CHECK(queue.explain("first").expected_wait == 20s);
  CHECK_FALSE(queue.explain("second").expected_wait);
}

TEST_CASE("a free seat in a running match is told of, with the rule that keeps the ticket out") {
  queue_fixture queue{"team_size = 2\nbackfill = true\ndistance.level = 5"};
  for (const char* id : {"ana", "ben", "cal", "dee"})
    queue.enqueue(with(solo(id), {{"level", 10.0}}));
  queue.leave("dee");
  queue.enqueue(with(solo("eve"), {{"level", 50.0}}));
  CHECK_THAT(queue.explain("eve").summary,
             Contains("A running match has a seat for it") &&
                 Contains("level is 50, and the nearest of theirs is 10"));
}

TEST_CASE("a ticket is told when fewer players will do") {
  queue_fixture queue{"team_size = 3\nbots = { after = '8s', min_humans = 2 }"};
  queue.enqueue(solo("ana"));
  CHECK_THAT(queue.explain("ana").summary,
             Contains("5 more players") && Contains("In 8 s, 1 more player will do"));
}

TEST_CASE("players who time out together do not blame each other's absence") {
  queue_fixture queue{"roles = { tank = 1, damage = 1, support = 1 }"};
  for (int i = 0; i < 4; ++i) {
    queue.enqueue(solo(fmt::format("p{}", i), 1500, {i < 2 ? "tank" : "damage"}));
    queue.run_for(50ms);
  }
  queue.run_for(5min);
  CHECK_THAT(queue.view("p3").reason->message, Contains("lacked 2 support players (roles)"));
}

TEST_CASE("however often players ask, explanations search for only so much a second") {
  queue_fixture queue{
      "team_size = 5\nwindow = false\ncompare = [{ left = { mean = 'rating' }, is = '>', right = "
      "1509 }]"};
  for (int i = 0; i < 16; ++i) queue.enqueue(solo(fmt::format("p{}", i), 1500 + i % 10));
  const auto names_the_rule = [&] { return !queue.explain("p9").blamed.empty(); };
  int answers = 0;
  while (answers < 1000 && names_the_rule()) ++answers;
  CHECK((answers > 0 && answers < 1000));
  queue.run_for(2s);
  CHECK(names_the_rule());
}

TEST_CASE("a ticket is told when bots will fill its match") {
  queue_fixture queue{"team_size = 3\nbots = { after = '30s' }"};
  queue.enqueue(solo("ana"));
  queue.run_for(10s);
  CHECK_THAT(
      queue.explain("ana").summary,
      Contains("5 more players") && Contains("With bots, those who wait now can play in 20 s"));
}

TEST_CASE("players, and so a ticket's reason, are told nobody's rating or attributes") {
  queue_fixture queue{GENERATE("same = ['clan']\nteam_size = 2", "team_size = 2")};
  queue.enqueue_all({with(party("duo", {1777, 1777}), {{"clan", "owls"}}),
                     with(party("two", {2999, 2999}), {{"clan", "bats"}})});
  const explanation told = queue.explain("duo");
  CHECK_THAT(told.summary, Contains("1777") && !Contains("bats"));
  queue.run_for(5min);
  for (const std::string& text : {told.summary_for_players, queue.view("duo").reason->message}) {
    CHECK_THAT(text,
               Contains("(window)") && !Contains("1777") && !Contains("2999") && !Contains("owls"));
  }
}

}  // namespace greenroom
