#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {
namespace {

/// Sends `together` players of 1500 at a time, for as long as `goes_on`.
void send_crowd(queue_fixture& queue, duration between, int together,
                const std::function<bool()>& goes_on) {
  while (goes_on()) {
    queue.run_for(between);
    std::vector<ticket_request> batch;
    batch.reserve(static_cast<std::size_t>(together));
    for (int i = 0; i < together; ++i)
      batch.push_back(solo(fmt::format("{}-{}", queue.now().count(), i)));
    queue.enqueue_all(batch);
  }
}

/// Returns the ticket that is kept for "far", who is 120 above the crowd.
std::string keep_one(queue_fixture& queue) {
  queue.enqueue(solo("far", 1620));
  queue.run_for(190s);
  queue.enqueue_all({solo("ana"), solo("ben")});
  REQUIRE(queue.matches.empty());
  REQUIRE_THAT(queue.explain("ana").summary, Catch::Contains("kept for one that has waited long"));
  REQUIRE(queue.explain("ana").expected_wait == 30s);
  return "ana";
}

}  // namespace

TEST_CASE("a player whom the widest window allows plays, however fast the crowd is matched") {
  const std::string teams = GENERATE("", "team_size = 2", "team_size = 5");
  const std::string keys = GENERATE("", "window_rule = 'either'", "strategy = 'oldest_first'");
  const double rating = GENERATE(1620, 1800);
  const auto [between, together] = GENERATE(table<duration, int>({{5s, 1}, {2s, 10}}));
  CAPTURE(teams, keys, rating, together);
  queue_fixture queue{teams + "\n" + keys};
  queue.enqueue(solo("far", rating));
  send_crowd(queue, between, together, [&] { return queue.waits("far"); });
  CHECK(queue.view("far").state == ticket_state::matched);
}

TEST_CASE("a short timeout brings the rescue forward") {
  queue_fixture queue{"timeout = '2m'"};
  queue.enqueue(solo("far", 1790));
  send_crowd(queue, 1s, 2, [&] { return queue.waits("far"); });
  CHECK(queue.view("far").state == ticket_state::matched);
}

TEST_CASE("the same holds for any rule that gives way with time") {
  queue_fixture queue{"distance = { level = { start = 0, step = 1, every = '10s', max = 5 } }"};
  queue.enqueue(with(solo("far"), {{"level", 5.0}}));
  for (int i = 0; queue.waits("far"); ++i) {
    queue.run_for(5s);
    queue.enqueue(with(solo(std::to_string(i)), {{"level", 1.0}}));
  }
  CHECK(queue.view("far").state == ticket_state::matched);
}

TEST_CASE("nobody is kept for a ticket that is new, or that no wait would save") {
  const auto [rating, waited] =
      GENERATE(table<double, duration>({{1620, 170s}, {1801, 190s}, {1620, 271s}}));
  queue_fixture queue;
  queue.enqueue(solo("far", rating));
  queue.run_for(waited);
  queue.enqueue_all({solo("ana"), solo("ben")});
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"ana"}, {"ben"}});
}

TEST_CASE("a kept ticket goes free as soon as it is not needed") {
  queue_fixture queue;
  const std::string kept = keep_one(queue);
  SECTION("the overdue ticket finds another") {
    queue.enqueue(solo("near", 1630));
  }
  SECTION("or is cancelled") {
    queue.cancel("far");
    queue.run_for(0s);
  }
  CHECK_FALSE(queue.waits("far"));
  CHECK(queue.matches.back().teams == std::set<team_tickets>{{kept}, {"ben"}});
}

TEST_CASE("an overdue ticket is saved although its first partner leaves, or its queue moves") {
  queue_fixture queue;
  const std::string kept = keep_one(queue);
  queue.run_for(10s);
  SECTION("a cancel") {
    queue.cancel(kept);
  }
  SECTION("a failover") {
    queue.fail_over();
  }
  queue.run_for(20s);
  CHECK(queue.view("far").state == ticket_state::matched);
}

TEST_CASE("one overdue ticket is never saved at the cost of another") {
  queue_fixture queue;
  queue.enqueue_all({solo("far", 1790), solo("near", 1460)});
  queue.run_for(190s);
  queue.enqueue(solo("new", 1500));
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"near"}, {"new"}});
}

}  // namespace greenroom
