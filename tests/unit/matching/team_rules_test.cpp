// Rules that hold one team against another, or against the whole match.

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {
namespace {

constexpr const char* boss_fight = R"(
window = false
attributes = { boss = false, skill = 0, wants = 0 }
teams = [{ name = 'boss', size = 1, allow.boss = true }, { name = 'hunters', size = 3, allow.boss = false }]
compare = [{ left = { team = 'boss', mean = 'skill' }, is = '>=', right = { team = 'hunters', max = 'wants' } }]
)";

constexpr const char* clan_war =
    "team_size = 3\nwindow = false\nteam_same = ['clan']\nteam_distinct = ['clan']\n";

void enqueue_levels(queue_fixture& queue, const std::vector<double>& levels) {
  for (std::size_t i = 0; i < levels.size(); ++i)
    queue.enqueue(having(fmt::format("p{}", i), "level", levels[i]));
}

}  // namespace

TEST_CASE("teams are dealt so that their means lie near the match's, whatever the ratings say") {
  const int size = GENERATE(2, 5, 12);
  queue_fixture queue{
      fmt::format("team_size = {}\nwindow = false\nteam_distance.level = 0.5", size)};
  // Balanced by rating, one team would have all of the high levels.
  for (int i = 0; i < 2 * size; ++i) {
    const bool is_high = i % 4 == 0 || i % 4 == 3;
    queue.enqueue(
        with(solo(fmt::format("p{}", i), 1000 + 10 * i), {{"level", is_high ? 5.0 : 1.0}}));
  }
  queue.run_for(1s);
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("a mean that lies exactly on the bound is within it") {
  queue_fixture queue{"team_size = 3\nwindow = false\nteam_distance.level = 0.1"};
  queue.enqueue(each_having("a", "level", {1000.1, 1000.2, 1000.3}));
  queue.enqueue(each_having("b", "level", {1000.3, 1000.4, 1000.5}));
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("teams are uneven if only that keeps their means near") {
  queue_fixture queue{
      "team_size = { min = 1, max = 4, after = '5s' }\nwindow = false\nteam_distance.level = 0"};
  enqueue_levels(queue, {10, 1, 3, 26});
  queue.run_for(6s);
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"p0"}, {"p1", "p2", "p3"}});
}

TEST_CASE("a player who is too far from the mean is left out, and told which rule it was") {
  queue_fixture queue{"teams = 1\nteam_size = 3\nwindow = false\nplayer_distance.level = 2"};
  enqueue_levels(queue, {10, 14, 14});
  CHECK_THAT(queue.explain("p0").summary, Catch::Contains("player_distance"));
  queue.enqueue(having("ana", "level", 16.0));
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"ana", "p1", "p2"}});
}

TEST_CASE(
    "a team takes only the players that it allows, and one team's figure is held against "
    "another's") {
  queue_fixture queue{boss_fight};
  for (int i = 0; i < 500; ++i) queue.enqueue(having(fmt::format("picky{}", i), "wants", 90.0));
  queue.enqueue(having("boss", {{{"boss", true}, {"skill", 50.0}}}));
  CHECK(queue.explain("boss").turned_away.contains("compare"));
  for (const char* id : {"ana", "ben", "cal"}) queue.enqueue(having(id, "wants", 50.0));
  queue.run_for(1s);

  CHECK(queue.only_match().player_ids ==
        std::vector<std::set<std::string>>{{"boss"}, {"ana", "ben", "cal"}});
  CHECK_THAT(queue.refusal_of(each_having("duo", "boss", {true, false})),
             Catch::Contains("no team allows all"));
}

TEST_CASE("lots do not swap teams that a comparison tells apart") {
  queue_fixture queue{
      "window = false\ncompare = [{ left = { team = '1', min = 'level' }, is = '>', right = { team "
      "= '2', max = 'level' } }]"};
  for (int i = 0; i < 40; ++i)
    queue.enqueue(having(fmt::format("p{}", i), "level", 1.0 * (i * 7 % 40)));
  CHECK(queue.matches.size() == 20);
}

TEST_CASE("clan plays against clan, behind any crowd of smaller clans or of one large one") {
  const bool is_one_clan = GENERATE(false, true);
  queue_fixture queue{clan_war};
  for (int i = 0; i < 2000; ++i) {
    queue.enqueue(
        having(fmt::format("p{}", i), "clan", is_one_clan ? "owls" : fmt::format("c{}", i / 2)));
  }
  for (int i = 0; i < 3; ++i) queue.enqueue(having(fmt::format("owl{}", i), "clan", "owls"));
  queue.enqueue(each_having("duo", "clan", {"cats", "cats"}));
  CHECK(queue.matches.empty());
  queue.enqueue(having("cat", "clan", "cats"));
  CHECK(queue.only_match().teams.contains({"cat", "duo"}));
}

TEST_CASE("a backfill seats a newcomer with their own clan only") {
  queue_fixture queue{std::string{clan_war} + "backfill = true"};
  queue.enqueue(each_having("owl", "clan", {"owls", "owls", "owls"}));
  queue.enqueue(each_having("cat", "clan", {"cats", "cats", "cats"}));
  queue.leave("cat1");
  queue.enqueue(having("ana", "clan", "owls"));
  queue.enqueue(having("ben", "clan", "dogs"));
  CHECK(queue.backfills.empty());
  queue.enqueue(having("cal", "clan", "cats"));
  CHECK(std::ranges::count(queue.roster(), std::set<std::string>{"cal", "cat2", "cat3"}) == 1);
}

TEST_CASE("a backfill keeps a team's allow, and the comparison") {
  queue_fixture queue{std::string{boss_fight} + "backfill = true"};
  queue.enqueue(having("boss", {{{"boss", true}, {"skill", 50.0}}}));
  queue.enqueue(each_having("trio", "wants", {40.0, 0.0, 0.0}));
  queue.leave("boss");
  queue.enqueue(having("hunter", "skill", 99.0));
  queue.enqueue(having("weak", {{{"boss", true}, {"skill", 39.0}}}));
  CHECK(queue.backfills.empty());
  queue.enqueue(having("strong", {{{"boss", true}, {"skill", 40.0}}}));
  CHECK(queue.roster().front() == std::set<std::string>{"strong"});
}

TEST_CASE("a team whose min is zero may stay empty after its wait, and is filled later") {
  queue_fixture queue{
      "backfill = true\nteams = [{ name = 'players', size = 2 }, { name = 'invader', size = { min "
      "= 0, max = 1, after = '8s' } }]"};
  queue.enqueue(party_of(2, "duo"));
  queue.run_for(7s);
  CHECK(queue.matches.empty());
  queue.run_for(2s);
  CHECK(queue.roster() == std::vector<std::set<std::string>>{{"duo1", "duo2"}, {}});
  queue.enqueue(solo("ana"));
  CHECK(queue.roster().back() == std::set<std::string>{"ana"});
}

TEST_CASE("where every team may stay empty one ticket is a match, and two take a side each") {
  const std::size_t players = GENERATE(1, 2);
  queue_fixture queue{"team_size = { min = 0, max = 2, after = '5s' }"};
  for (std::size_t i = 0; i < players; ++i) queue.enqueue(solo(fmt::format("p{}", i)));
  queue.run_for(6s);
  CHECK(queue.only_match().teams ==
        std::set<team_tickets>{{"p0"}, players == 1 ? team_tickets{} : team_tickets{"p1"}});
}

}  // namespace greenroom
