// Random rules and tickets. The fixture holds each match against the independent rule checker.

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "exhaustive_search.hpp"
#include "queue_fixture.hpp"
#include "random_play.hpp"

namespace greenroom {
namespace {

/// A minute of arrivals, cancels and failovers. Players whose ticket has ended come back.
std::vector<made_match> play_at_random(int seed) {
  dice roll{seed};
  const std::string keys = random_rules(roll);
  CAPTURE(seed, keys);
  queue_fixture queue{keys};
  std::vector<ticket_request> latest;
  for (int turn = 0; turn < 60; ++turn) {
    queue.run_for(duration{roll.one_in(3) ? 0 : roll.from(1, 2000)});
    if (roll.one_in(30)) queue.fail_over();

    ticket_request request = random_ticket(roll, keys, 3 * turn);
    if (!latest.empty() && roll.one_in(3)) {
      const auto earlier = latest.begin() + roll.from(0, static_cast<int>(latest.size()) - 1);
      if (queue.waits(earlier->id)) queue.cancel(earlier->id);
      request = *earlier;
      latest.erase(earlier);
    }
    request.id = fmt::format("t{}", turn);
    if (!queue.refusal_of(request).empty()) continue;
    queue.enqueue(request);
    latest.push_back(request);
  }
  queue.run_for(61s);
  for (const ticket_request& request : latest) CHECK_FALSE(queue.waits(request.id));
  CHECK(queue.next_due() == never);
  return queue.matches;
}

struct two_teams {
  double gap = 0;
  double cost = 0;           ///< The gap, and that of unlike parties.
  double second_leader = 0;  ///< The weaker of the two teams' strongest players.
};

two_teams measure_teams(const std::vector<double>& first, const std::vector<double>& second) {
  double difference = 0;
  for (const double rating : first) difference += rating;
  for (const double rating : second) difference -= rating;
  const double gap = std::abs(difference) / static_cast<double>(first.size());
  return {gap, gap, std::min(std::ranges::max(first), std::ranges::max(second))};
}

}  // namespace

TEST_CASE("random rules and tickets never break a rule, and every ticket ends") {
  std::size_t matches = 0;
  for (int seed = 1; seed <= property_runs(); ++seed) matches += play_at_random(seed).size();
  CHECK(matches > 3 * static_cast<std::size_t>(property_runs()));
}

TEST_CASE("the same calls give the same matches") {
  const int seed = GENERATE(range(1, 10));
  CHECK(std::ranges::equal(play_at_random(seed), play_at_random(seed), {}, &made_match::players,
                           &made_match::players));
}

TEST_CASE("no match that the rules allow is left among the tickets that wait") {
  std::size_t matches = 0;
  for (int seed = 1; seed <= property_runs(); ++seed) {
    dice roll{seed};
    const std::string keys =
        "window = { start = 60, step = 40, every = '5s', max = 140 }\n" +
        roll.any_of({"", "team_size = 3", "teams = 3\nteam_size = 2",
                     "roles = { tank = 1, damage = 2 }",
                     "team_size = { min = 2, max = 4, after = '8s' }"}) +
        roll.any_of({"", "", "\nmax_party_gap = 0", "\ndistinct = ['hero']",
                     "\ncounts = [{ attribute = 'class', value = 'medic', min = 1, max = 1 }]"}) +
        roll.any_of({"", "\nstrategy = 'oldest_first'"});
    CAPTURE(seed, keys);
    queue_fixture queue{keys};
    std::vector<ticket_request> sent;
    for (int turn = 0; turn < 8; ++turn) {
      ticket_request request = random_ticket(roll, keys, 3 * turn);
      request = {.id = fmt::format("t{}", turn),
                 .mode = "game",
                 .players = request.players,
                 .attributes = request.attributes};
      for (player_request& player : request.players) {
        player.ratings.clear();
        if (player.roles.empty() && keys.find("tank") != std::string::npos)
          player.roles = {"damage"};
      }
      if (!queue.refusal_of(request).empty()) continue;
      queue.enqueue(request);
      sent.push_back(request);
      queue.run_for(duration{roll.from(0, 4000)});
    }
    // A search that fails rests for a moment, so it is held to the waits of a moment ago.
    queue.run_for(1s);
    std::map<ticket_serial, checked_ticket> waiting;
    for (const ticket_request& request : sent) {
      const ticket_view seen = queue.view(request.id);
      if (queue.waits(request.id)) waiting[seen.serial] = {request, seen.waited - 1s};
    }
    CHECK_FALSE(exhaustive_search{keys, waiting}.finds_a_match());
    matches += queue.matches.size();
  }
  CHECK(3 * matches > static_cast<std::size_t>(property_runs()));
}

TEST_CASE("nor is one left where rules give way in steps, lapse, or compare teams") {
  std::size_t matches = 0;
  std::size_t left = 0;
  for (int seed = 1; seed <= property_runs(); ++seed) {
    dice roll{seed};
    const std::string keys = "strategy = 'oldest_first'\n" + random_stepped_rules(roll);
    CAPTURE(seed, keys);
    queue_fixture queue{keys};
    std::vector<ticket_request> sent;
    for (int turn = 0; turn < 7; ++turn) {
      ticket_request request = random_ticket(roll, keys, 3 * turn);
      request = {.id = fmt::format("t{}", turn),
                 .mode = "game",
                 .players = request.players,
                 .attributes = request.attributes};
      for (player_request& player : request.players)
        player.latency = {{"default", player.latency["us"]}};
      if (!queue.refusal_of(request).empty()) continue;
      queue.enqueue(request);
      sent.push_back(request);
      queue.run_for(duration{roll.from(0, 5000)});
    }
    // A deep search rests for a quarter of its ticket's wait.
    constexpr duration rest = 10s;
    std::map<ticket_serial, checked_ticket> waiting;
    for (const ticket_request& request : sent)
      waiting[queue.view(request.id).serial] = {request, queue.view(request.id).waited};
    queue.run_for(rest);
    std::erase_if(waiting,
                  [&](const auto& known) { return !queue.waits(known.second.request.id); });
    CHECK_FALSE(exhaustive_search{keys, waiting}.finds_a_match());
    matches += queue.matches.size();
    left += waiting.size();
  }
  CHECK(2 * matches > static_cast<std::size_t>(property_runs()));
  CHECK(left > static_cast<std::size_t>(property_runs()));
}

TEST_CASE("up to 6v6 the teams are those that brute force finds") {
  int compared = 0;
  for (int seed = 1; seed <= property_runs(); ++seed) {
    CAPTURE(seed);
    dice roll{seed};
    const int size = roll.from(2, 6);
    const int spread = roll.one_in(2) ? 100 : 1500;
    std::vector<std::vector<double>> parties;
    for (int left = 2 * size; left > 0; left -= static_cast<int>(parties.back().size())) {
      parties.emplace_back(roll.one_in(4) ? roll.from(1, std::min(left, size)) : 1);
      for (double& rating : parties.back()) rating = 1000 + roll.from(0, spread);
    }

    std::vector<two_teams> splits;
    for (unsigned mask = 0; mask < 1U << parties.size(); ++mask) {
      std::array<std::vector<double>, 2> teams;
      std::array<std::ptrdiff_t, 2> largest{};
      std::array<std::ptrdiff_t, 2> tickets{};
      for (std::size_t i = 0; i < parties.size(); ++i) {
        const unsigned side = mask >> i & 1U;
        std::ranges::copy(parties[i], std::back_inserter(teams.at(side)));
        largest.at(side) = std::max(largest.at(side), std::ssize(parties[i]));
        ++tickets.at(side);
      }
      if (std::ssize(teams[0]) != size) continue;
      const auto unlike =
          std::max(std::abs(largest[0] - largest[1]), std::abs(tickets[0] - tickets[1]));
      splits.push_back(measure_teams(teams[0], teams[1]));
      splits.back().cost += static_cast<double>(5 * unlike * unlike * unlike);
    }

    queue_fixture queue{fmt::format("team_size = {}\nwindow = false", size)};
    for (std::size_t i = 0; i < parties.size(); ++i)
      queue.enqueue(party(fmt::format("t{}-", i), parties[i]));
    queue.run_for(1s);
    REQUIRE(queue.matches.empty() == splits.empty());
    if (splits.empty()) continue;

    const double smallest = std::ranges::min(splits, {}, &two_teams::cost).cost;
    std::erase_if(splits,
                  [&](const two_teams& split) { return split.cost > smallest + 10 + 1e-9; });
    const two_teams best = std::ranges::min(splits, {}, [](const two_teams& split) {
      return std::pair{-split.second_leader, split.cost};
    });
    std::array<std::vector<double>, 2> teams;
    for (std::size_t i = 0; i < teams.size(); ++i) {
      for (const seat& taken : queue.only_match().players.teams[i].seats) {
        teams.at(i).push_back(taken.rating.value());
      }
    }
    CHECK(measure_teams(teams[0], teams[1]).gap == Approx(best.gap).margin(1e-6));
    CHECK(measure_teams(teams[0], teams[1]).second_leader == best.second_leader);
    ++compared;
  }
  CHECK(2 * compared > property_runs());
}

TEST_CASE("roles are assigned if they can be, with as many first choices as brute force finds") {
  for (int seed = 1; seed <= property_runs(); ++seed) {
    CAPTURE(seed);
    dice roll{seed};
    queue_fixture queue{"roles = { a = 1, b = 1, c = 1 }"};
    std::vector<std::string> seats{"a", "a", "b", "b", "c", "c"};
    std::vector<std::vector<std::string>> wishes;
    for (std::size_t i = 0; i < seats.size(); ++i) {
      wishes.push_back(roll.some_of({"a", "b", "c"}));
      queue.enqueue(solo(std::to_string(i), roll.from(1500, 1550), wishes.back()));
    }

    int most = -1;
    do {
      int firsts = 0;
      bool possible = true;
      for (std::size_t i = 0; i < seats.size(); ++i) {
        possible = possible && std::ranges::count(wishes[i], seats[i]) > 0;
        firsts += wishes[i].front() == seats[i] ? 1 : 0;
      }
      if (possible) most = std::max(most, firsts);
    } while (std::ranges::next_permutation(seats).found);

    REQUIRE(queue.matches.empty() == (most < 0));
    for (std::size_t i = 0; i < seats.size() && !queue.matches.empty(); ++i) {
      most -= queue.only_match().roles.at(std::to_string(i)) == wishes[i].front() ? 1 : 0;
    }
    CHECK(most <= 0);
  }
}

}  // namespace greenroom
