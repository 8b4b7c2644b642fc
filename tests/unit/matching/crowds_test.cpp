// A few tickets that suit each other, hidden in a crowd that can make no match.

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "queue_fixture.hpp"
#include "random_play.hpp"

namespace greenroom {
namespace {

/// Several times as many as a usual search looks at.
constexpr int crowd_size = 1200;

struct hostile_crowd {
  std::string keys;
  std::function<void(ticket_request&, int)> make_hostile;
  std::function<void(ticket_request&, int)> make_suitable;
  int suitable = 4;
};

void give(ticket_request& ticket, const std::string& name, attribute value) {
  ticket.attributes[name] = std::move(value);
}

void make_party(ticket_request& ticket, int size) {
  ticket.players = party_of(size, ticket.id + "-", *ticket.players[0].rating).players;
}

std::vector<scalar> numbers_below(int end) {
  std::vector<scalar> numbers;
  numbers.reserve(static_cast<std::size_t>(end));
  for (int i = 0; i < end; ++i) numbers.emplace_back(1.0 * i);
  return numbers;
}

std::vector<hostile_crowd> hostile_crowds() {
  using ticket = ticket_request;
  const auto own_value = [](ticket& one, int i) { give(one, "x", 10.0 * i); };
  const auto one_value = [](ticket& one, int) { give(one, "x", -10.0); };
  const auto plain = [](ticket&, int) {};
  const auto damage = [](ticket& one, int) { one.players[0].roles = {"damage"}; };
  return {
      {"team_size = 2\nsame = ['x']", own_value, one_value},
      {"team_size = 2\noverlap = ['x']", own_value, one_value},
      {"overlap = ['x']", own_value, one_value, 2},
      {"team_size = 2\noverlap = ['x', 'y']",
       [](ticket& one, int i) {
         one.attributes = {{"x", 0.0}, {"y", 1.0 * i}};
       },
       [](ticket& one, int) {
         one.attributes = {{"x", 0.0}, {"y", -1.0}};
       }},
      // The last to come would play with anybody.
      {"team_size = 2\noverlap = ['x']", [](ticket& one, int i) { give(one, "x", 1.0 + i); },
       [](ticket& one, int i) { give(one, "x", numbers_below(i == 3 ? 256 : 1)); }},
      {"team_size = 2\nbands = { x = [1] }\ndistance = { x = 4 }", own_value, one_value},
      {"team_size = 2\ncrossplay = true",
       [](ticket& one, int i) {
         one.attributes = {{"platform", 1.0 * i}, {"crossplay", "any"}};
       },
       [](ticket& one, int i) {
         one.attributes = {{"platform", i == 3 ? "any" : "pc"}, {"crossplay", true}};
       }},
      {"team_size = 2\ndistinct = ['x']", one_value, own_value, 3},
      {"team_size = 2\ndistinct = ['x']", [](ticket& one, int i) { give(one, "x", -1.0 - i % 2); },
       own_value, 2},
      {"distinct = ['x']",
       [](ticket& one, int) {
         give(one, "x", 0.0);
         one.players[0].blocks = {"suitable0", "suitable1"};
       },
       plain, 2},
      {"team_size = 2\nmax_latency = { start = 10, step = 90, every = '1m', max = 100 }",
       [](ticket& one, int) { one.players[0].latency["default"] = 100; }, plain},
      {"team_size = 2\ncounts = [{ attribute = 'x', value = -10, min = 1 }]", own_value, one_value,
       2},
      {"roles = { tank = 1, damage = 1 }", damage,
       [](ticket& one, int) { one.players[0].roles = {"tank"}; }, 2},
      // The crowd is nearer to one tank than the players who suit both are.
      {"roles = { tank = 1, damage = 1 }",
       [](ticket& one, int) { one.players = solo(one.id, 1460, {"damage"}).players; },
       [](ticket& one, int i) {
         one.players = solo(one.id, i == 3 ? 1500 : 1545, {i < 2 ? "damage" : "tank"}).players;
       }},
      {"team_size = 5", [](ticket& one, int) { make_party(one, 4); }, plain, 2},
      {"team_size = 5", [](ticket& one, int) { make_party(one, 3); },
       [](ticket& one, int) { make_party(one, 2); }, 2},
      {"team_size = 3\nmax_party_gap = 0", [](ticket& one, int) { make_party(one, 2); },
       [](ticket& one, int) { make_party(one, 3); }, 2},
      {"teams = [{ size = 1 }, { size = 2 }]\nwindow = false\nmax_team_gap = 0.1\ndistinct = ['x']",
       one_value,
       [](ticket& one, int i) {
         give(one, "x", 1.0 * i);
         one.players[0].rating = 3000;
       },
       3},
  };
}

}  // namespace

TEST_CASE("a suitable group is found in a hostile crowd, under each kind of rule") {
  const std::vector<hostile_crowd> crowds = hostile_crowds();
  const hostile_crowd& crowd = crowds[GENERATE_COPY(range<std::size_t>(0, crowds.size()))];
  const int seed = GENERATE(range(0, std::max(2, property_runs() / 75)));
  CAPTURE(crowd.keys, seed);
  dice roll{seed};
  queue_fixture queue{crowd.keys};
  const auto send = [&](const std::string& id, int number, const auto& make) {
    // With equal ratings the crowd is ahead by age, and otherwise by being nearer.
    ticket_request ticket = solo(id, 1500 + (seed % 2 == 0 ? 0 : roll.from(0, 40)));
    make(ticket, number);
    queue.add_without_search(ticket);
  };
  int hostile = 0;
  for (int i = 0; i < crowd.suitable; ++i) {
    for (int more = roll.from(1, 2) * crowd_size / crowd.suitable; more > 0; --more, ++hostile) {
      send(fmt::format("hostile{}", hostile), hostile, crowd.make_hostile);
    }
    queue.run_for(0s);
    REQUIRE(queue.matches.empty());
    send(fmt::format("suitable{}", i), i, crowd.make_suitable);
    queue.run_for(0s);
  }
  queue.run_for(2s);
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("a long search goes on in steps, and a newcomer's goes before the crowd's") {
  queue_fixture queue{"team_size = 2\ndistinct = ['hero']"};
  for (int i = 0; i < 20'000; ++i) {
    queue.add_without_search(with(solo(std::to_string(i)), {{"hero", "axe"}}));
  }
  for (const char* hero : {"bow", "club", "dart"}) {
    queue.add_without_search(with(solo(hero), {{"hero", hero}}));
  }
  // The crowd's own deep searches would take 20,000 steps and more.
  while (queue.matches.empty() && queue.searches < 2000) queue.search_once();
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("a free seat is found behind hundreds of matches that would not take the ticket") {
  queue_fixture queue{"backfill = true\noverlap = ['map']\nbots = { after = '0s' }"};
  for (int i = 0; i < 300; ++i) queue.enqueue(with(solo(std::to_string(i)), {{"map", 1.0 * i}}));
  queue.enqueue(with(solo("new"), {{"map", 299.0}}));
  CHECK(queue.backfills.size() == 1);
}

}  // namespace greenroom
