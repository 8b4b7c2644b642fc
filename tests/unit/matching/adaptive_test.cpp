#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {

namespace {

/// Pairs of equal rating, which match at once, so that the queue learns a rate and stays empty.
void teach_rate(queue_fixture& queue, duration between_pairs, int pairs = 40) {
  for (int i = 0; i < pairs; ++i) {
    queue.run_for(between_pairs);
    const double rating = 1400 + 37 * i % 200;
    const std::string id = std::to_string(queue.now().count());
    queue.enqueue_all({solo(id + "a", rating), solo(id + "b", rating)});
  }
  queue.matches.clear();
}

}  // namespace

TEST_CASE("a busy queue waits a moment for a closer opponent") {
  queue_fixture queue;
  teach_rate(queue, 100ms);
  queue.enqueue_all({solo("ana", 1500), solo("ben", 1545)});
  queue.run_for(100ms);
  CHECK_THAT(queue.explain("ana").summary, Catch::Contains("closer opponent"));
  queue.enqueue(solo("cat", 1502));
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"ana"}, {"cat"}});
}

TEST_CASE("a thin queue, a new one, and one that prizes time do not wait") {
  const auto [keys, between_pairs, pairs] = GENERATE(table<std::string, duration, int>(
      {{"", 60s, 40}, {"", 100ms, 2}, {"wait_worth = 10000", 100ms, 40}}));
  queue_fixture queue{keys};
  teach_rate(queue, between_pairs, pairs);
  queue.enqueue_all({solo("ana", 1500), solo("ben", 1545)});
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("nobody is stranded when arrivals stop") {
  queue_fixture queue;
  teach_rate(queue, 100ms);
  queue.enqueue_all({solo("ana", 1500), solo("ben", 1545)});
  queue.run_for(1s);
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("nobody is stranded when arrivals go on but never suit them") {
  queue_fixture queue{GENERATE("timeout = '5m'", "timeout = '2s'")};
  teach_rate(queue, 100ms);
  queue.enqueue_all({solo("ana", 1500), solo("ben", 1545)});
  for (int i = 0; i < 600 && queue.waits("ana"); ++i) {
    queue.run_for(100ms);
    queue.enqueue(solo("p" + std::to_string(i), 3000));
  }
  CHECK(queue.view("ana").state == ticket_state::matched);
}

}  // namespace greenroom
