// Bounds in uneven steps, rules that lapse, and whose wait counts for them.

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {
namespace {

/// A queue may wake this much after its time.
constexpr duration promptly = 300ms;

void check_made_at(const queue_fixture& queue, duration due) {
  CHECK(queue.only_match().at >= due);
  CHECK(queue.only_match().at <= due + promptly);
}

ticket_request pinging(const std::string& id, double ping) {
  ticket_request request = solo(id);
  request.players[0].latency["default"] = ping;
  return request;
}

}  // namespace

TEST_CASE("a bound takes each of its steps in its time, and false lifts it") {
  const auto [gap, due] =
      GENERATE(table<double, duration>({{10, 0s}, {11, 3s}, {40, 3s}, {41, 45s}, {9000, 90s}}));
  queue_fixture queue{
      "strategy = 'oldest_first'\nwindow = { start = 10, steps = { '45s' = 70, '3s' = 40, '90s' = "
      "false } }"};
  queue.enqueue_all({solo("ana", 1500), solo("ben", 1500 + gap)});
  queue.run_for(2min);
  check_made_at(queue, due);
}

TEST_CASE("a party meets smaller ones as max_party_gap gives way") {
  const auto [size, due] = GENERATE(table<int, duration>({{2, 0s}, {3, 45s}, {4, 90s}}));
  queue_fixture queue{
      "team_size = 4\nstrategy = 'oldest_first'\nmax_party_gap = { start = 1, steps = { '45s' = 2, "
      "'90s' = false } }"};
  queue.enqueue(party_of(size, "friends"));
  for (int i = size; i < 8; ++i) queue.enqueue(solo(fmt::format("p{}", i)));
  queue.run_for(2min);
  check_made_at(queue, due);
}

TEST_CASE("a rule gives way by the wait of the match's oldest ticket, or of its newest") {
  const std::string by = GENERATE("oldest", "newest");
  const std::string keys = GENERATE(
      "window = {{ start = 0, steps = {{ '20s' = 100 }}, by = '{}' }}",
      "max_latency = {{ start = 50, steps = {{ '20s' = 90 }}, by = '{}' }}",
      "distance.level = {{ start = 0, lapses_after = '20s', by = '{}' }}",
      "player_distance.level = {{ start = 0, step = 9, every = '20s', max = 9, by = '{}' }}",
      "same = [{{ attribute = 'level', lapses_after = '20s', by = '{}' }}]",
      "bands.level = {{ from = [2], lapses_after = '20s', by = '{}' }}",
      "distinct = [{{ attribute = 'hero', lapses_after = '20s', by = '{}' }}]",
      "overlap = [{{ attribute = 'level', lapses_after = '20s', by = '{}' }}]",
      "crossplay = {{ platform = 'level', lapses_after = '20s', by = '{}' }}",
      "team_same = [{{ attribute = 'level', lapses_after = '20s', by = '{}' }}]",
      "counts = [{{ attribute = 'hero', value = 'axe', max = 1, lapses_after = '20s', by = '{}' "
      "}}]",
      "compare = [{{ left = {{ max = 'level' }}, is = '<', right = 3, lapses_after = '20s', by = "
      "'{}' }}]");
  CAPTURE(keys, by);
  queue_fixture queue{"teams = 1\nteam_size = 3\nstrategy = 'oldest_first'\n" +
                      fmt::format(fmt::runtime(keys), by)};

  // The rule stands between the second and the third, and the first is the oldest.
  queue.enqueue(with(solo("ana", 1510), {{"level", 1.0}}));
  queue.run_for(4s);
  queue.enqueue(with(solo("ben", 1500), {{"level", 1.0}, {"hero", "axe"}}));
  queue.run_for(4s);
  queue.enqueue(with(pinging("cal", 90), {{"level", 3.0}, {"hero", "axe"}}));
  queue.run_for(1min);
  check_made_at(queue, by == "oldest" ? 20s : 28s);
}

TEST_CASE("a newcomer gains from a wait that the oldest has done already") {
  queue_fixture queue{
      "teams = 1\nteam_size = 3\nmax_latency = { start = 50, steps = { '20s' = 90 }, by = 'oldest' "
      "}"};
  queue.enqueue(pinging("ana", 10));
  queue.run_for(30s);
  queue.enqueue_all({pinging("ben", 90), pinging("cal", 90)});
  check_made_at(queue, 30s);
}

TEST_CASE(
    "a stream of newcomers does not hold back those who have waited for a step of the newest") {
  queue_fixture queue{
      "teams = 1\nwindow = false\nteam_size = { max = 200, min = { start = 175, steps = { '10s' = "
      "150, '15s' = 100 }, by = 'newest' } }"};
  for (int i = 0; i < 160 && queue.matches.empty(); ++i) {
    queue.enqueue(solo(fmt::format("p{}", i)));
    queue.run_for(400ms);
  }
  // The hundredth came at 39.6 s.
  check_made_at(queue, 54'600ms);
  CHECK(queue.only_match().players.seats().size() == 100);
}

TEST_CASE("a team's least size falls in steps") {
  const auto [players, due] = GENERATE(table<int, duration>({{5, 0s}, {4, 3s}, {3, 60s}}));
  queue_fixture queue{
      "teams = 1\nteam_size = { max = 5, min = { start = 5, steps = { '3s' = 4, '60s' = 3 } } }"};
  queue.enqueue(party_of(players, "friends"));
  queue.run_for(2min);
  check_made_at(queue, due);
}

TEST_CASE("uneven teams play once max_size_gap gives way") {
  queue_fixture queue{
      "team_size = { min = 1, max = 3, after = '1s' }\nmax_size_gap = { start = 0, lapses_after = "
      "'25s' }"};
  queue.enqueue_all({party_of(3, "trio"), solo("ana")});
  queue.run_for(1min);
  check_made_at(queue, 25s);
}

TEST_CASE(
    "a party that breaks a rule which lapses waits for that, and the match has the oldest's "
    "value") {
  queue_fixture queue{
      "teams = 1\nteam_size = 2\nwindow = false\nsame = [{ attribute = 'map', lapses_after = '30s' "
      "}]"};
  queue.enqueue(each_having("duo", "map", {"ice", "dust"}));
  CHECK_THAT(queue.explain("duo").summary,
             Catch::Contains("its own players") && Catch::Contains("(same)"));
  queue.run_for(1min);
  check_made_at(queue, 30s);
  CHECK(queue.only_match().players.attributes == attribute_map{{"map", "ice"}});
}

TEST_CASE("a newcomer joins a running match once the rule between them has lapsed") {
  const std::string keys =
      GENERATE("same = [{ attribute = 'x', lapses_after = '30s' }]",
               "overlap = [{ attribute = 'x', lapses_after = '30s' }]",
               "counts = [{ attribute = 'x', value = 'dust', max = 0, lapses_after = '30s' }]");
  queue_fixture queue{"window = false\nbackfill = true\n" + keys};
  queue.enqueue_all({having("ana", "x", "ice"), having("ben", "x", "ice")});
  queue.run_for(1min);
  queue.leave("ben");
  queue.enqueue(having("cal", "x", "dust"));
  queue.run_for(29s);
  CHECK(queue.backfills.empty());
  queue.run_for(2s);
  REQUIRE(queue.backfills.size() == 1);
  CHECK(queue.lineup_of().attributes == queue.only_match().players.attributes);
}

TEST_CASE("an explanation has the window's next step, and no window once it is lifted") {
  queue_fixture queue{"window = { start = 10, steps = { '7s' = 40, '90s' = false } }"};
  queue.enqueue(solo("ana"));
  queue.run_for(10s);
  CHECK(queue.explain("ana").window == 40);
  CHECK(queue.explain("ana").widens_in == 80s);
  queue.run_for(80s);
  CHECK_FALSE(queue.explain("ana").window);
}

}  // namespace greenroom
