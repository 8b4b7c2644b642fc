#include <random>
#include <ranges>

#include <catch2/catch.hpp>

#include "core/matching/queue/arrival_history.hpp"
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

TEST_CASE("teams hold out while arrivals go on, and play when they stop") {
  queue_fixture queue{"team_size = 2\nwait_worth = 0.01"};
  int sent = 0;
  const auto keep_arriving = [&](int batches) {
    for (int batch = 0; batch < batches; ++batch) {
      queue.run_for(100ms);
      for (int i = 0; i < 4; ++i) queue.enqueue(solo("p" + std::to_string(++sent), 1700));
    }
  };
  keep_arriving(100);
  queue.enqueue_all({solo("a", 1200), solo("b", 1200), solo("c", 1250), solo("d", 1250)});
  keep_arriving(30);
  CHECK(queue.waits("a"));
  queue.run_for(1s);
  CHECK_FALSE(queue.waits("a"));
  CHECK(queue.next_due() == never);
}

TEST_CASE("the density of arrivals is that of the 16 nearest among the last 256") {
  arrival_history history;
  std::vector<double> ratings;
  std::mt19937 random{GENERATE(1U, 2U)};
  for (int second = 0; second < 600; ++second) {
    ratings.push_back(static_cast<double>(random() % 400));
    history.record(ratings.back(), cluster_time{1s * second});
    const double asked = static_cast<double>(random() % 600) - 100;
    std::vector<double> distances;
    for (const double rating : ratings | std::views::reverse | std::views::take(256)) {
      distances.push_back(std::abs(rating - asked));
    }
    std::ranges::sort(distances);
    const double expected =
        distances.size() < 16 ? 0 : 15 / (2 * distances[15] + 1) / std::min(second, 255);
    REQUIRE(history.density_at(asked, cluster_time{1s * second}) == Approx(expected));
  }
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
