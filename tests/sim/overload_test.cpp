#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "actors/gateway/call_limits.hpp"
#include "actors/gateway/ticket_intake.hpp"
#include "tests/sim/world/sim_cluster.hpp"

namespace greenroom {
namespace {

constexpr int capacity = 200;

/// One node that takes `capacity` tickets a second, for a flooded mode and a quiet one.
struct limited_node {
  /// Returns how many of the flood were taken. The quiet mode gets ten tickets a second.
  std::ptrdiff_t offer(int a_second, int seconds) {
    sim_socket& flood = cluster.node(0).connect();
    for (int tenth = 0; tenth < 10 * seconds; ++tenth) {
      for (int i = 0; i < a_second / 10; ++i) flood.send(next_ticket("duel"));
      quiet.send(next_ticket("quiet"));
      cluster.run_for(100ms);
    }
    for (const client_view& reply : flood.replies) {
      const auto* refused = std::get_if<error_view>(&reply);
      if (refused != nullptr && refused->retry_after >= 1s) ++shed_with_a_hint;
    }
    return std::ranges::count(flood.replies, "", error_of);
  }

  api::create_ticket next_ticket(const std::string& mode) {
    ticket_request request = sim_cluster::duel_request(fmt::format("p{}", ++players), 1500);
    request.mode = mode;
    return {request};
  }

  sim_cluster cluster{
      {.nodes = 1, .rules = sim_cluster::duel_rules("[modes.quiet]\n"), .ticket_rate = capacity}};
  sim_socket& quiet = cluster.node(0).connect();
  int players = 0;
  int shed_with_a_hint = 0;
};

}  // namespace

TEST_CASE_METHOD(limited_node, "at five times its capacity a node keeps its rate, and recovers") {
  const std::ptrdiff_t taken = offer(5 * capacity, 5);
  CHECK(taken >= 5 * capacity * 9 / 10);
  CHECK(taken <= 6L * capacity);
  CHECK(taken + shed_with_a_hint == 25L * capacity);

  CHECK(offer(capacity / 2, 2) >= capacity * 9 / 10);
  CHECK(offer(capacity / 2, 2) == capacity);
}

TEST_CASE_METHOD(limited_node, "a flooded mode costs another none of its tickets") {
  offer(20 * capacity, 2);
  CHECK(shed_with_a_hint > 30 * capacity);
  CHECK(std::ranges::count(quiet.replies, "", error_of) == 20);
}

TEST_CASE("a node with too many tickets in hand refuses more, and still takes a cancel") {
  sim_cluster cluster{{.nodes = 1, .rules = sim_cluster::duel_rules("[modes.quiet]\n")}};
  const auto ana = cluster.node(0).enqueue("ana", 1500);
  sim_socket& flood = cluster.node(0).connect();
  ticket_request elsewhere = sim_cluster::duel_request("ben", 1500);
  elsewhere.mode = "quiet";

  cluster.world.pause(0, 100ms);
  for (std::size_t i = 0; i < 9000; ++i) {
    flood.send(api::create_ticket{sim_cluster::duel_request("ana", 1500)});
  }
  sim_socket& other = cluster.node(0).connect();
  other.send(api::create_ticket{elsewhere});
  other.send(api::read_health{});
  cluster.world.weather(0).unreachable_until = cluster.world.time.now() + 1s;

  CHECK(error_of(cluster.node(0).ask(cancel_ticket{ana})).empty());
  CHECK(std::ranges::count(other.replies, "", error_of) == 2);
  CHECK(std::ranges::count(flood.replies, "overloaded", error_of) ==
        9000 - ticket_intake::most_credit / 2);
}

TEST_CASE("as a mailbox fills, tickets give way first, then reads, and a health check never") {
  const auto refused_at = [](std::size_t unread) {
    using enum call_priority;
    std::vector<client_call> calls{
        {.number = 1, .operation = api::create_ticket{}, .priority = new_ticket},
        {.number = 2, .operation = api::read{}},
        {.number = 3, .operation = cancel_ticket{}, .priority = urgent},
        {.number = 4, .operation = answer_check{}, .priority = urgent},
        {.number = 5, .operation = api::read_health{}}};
    std::vector<delivery> refusals;
    const std::size_t weight = refuse_excess(calls, unread, refusals);
    CHECK(weight == calls.size());
    std::string numbers;
    for (const delivery& refusal : refusals) numbers += std::to_string(*refusal.reply_to);
    return numbers;
  };
  CHECK(refused_at(call_limits::for_tickets - 1).empty());
  CHECK(refused_at(call_limits::for_tickets) == "1");
  CHECK(refused_at(call_limits::for_questions) == "12");
  CHECK(refused_at(call_limits::for_endings - 2) == "12");
  CHECK(refused_at(100 * call_limits::for_endings) == "1234");
}

}  // namespace greenroom
