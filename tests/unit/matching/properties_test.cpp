// Random rules and tickets. The fixture holds each match against the independent rule checker.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "queue_fixture.hpp"

namespace greenroom {
namespace {

/// GREENROOM_PROPERTY_RUNS asks for more.
int property_runs() {
  const char* asked = std::getenv("GREENROOM_PROPERTY_RUNS");
  return asked == nullptr ? 150 : std::stoi(asked);
}

class dice {
public:
  explicit dice(int seed) : random_{static_cast<std::uint64_t>(seed)} {}

  int from(int lowest, int highest) {
    return std::uniform_int_distribution{lowest, highest}(random_);
  }
  bool one_in(int odds) { return from(1, odds) == 1; }
  std::string any_of(const std::vector<std::string>& choices) {
    return choices.at(static_cast<std::size_t>(from(0, static_cast<int>(choices.size()) - 1)));
  }
  std::vector<std::string> some_of(std::vector<std::string> choices) {
    std::ranges::shuffle(choices, random_);
    choices.resize(static_cast<std::size_t>(from(1, static_cast<int>(choices.size()))));
    return choices;
  }

private:
  std::mt19937_64 random_;
};

std::string random_rules(dice& roll) {
  std::string keys = "timeout = '60s'\nregions = ['eu', 'us']\n";
  keys += roll.any_of({
      "",
      "team_size = 3",
      "teams = 5",
      "teams = 4\nteam_size = 2",
      "team_size = 7",
      "roles = { tank = 1, damage = 2, healer = 1 }",
      "teams = 3\nroles = { tank = 1, healer = 1 }",
      "team_size = { min = 1, max = 4, after = '5s' }",
      "team_size = { min = 2, max = 3, after = '9s' }\nroles = { tank = 1, damage = 2 }",
      "teams = 1\nteam_size = { min = 2, max = 6, multiple_of = 2, after = '7s' }",
      "teams = [{name = 'boss', roles = {tank = 1}}, {size = {min = 2, max = 3}, count = 2}]",
  });
  for (const char* key : {
           "strategy = 'oldest_first'",
           "window_rule = 'either'",
           "party_rating = 'max'",
           "premade_bonus = 12.5",
           "fill = 'required'",
           "max_party_gap = 1",
           "max_size_gap = 1",
           "max_team_gap = { start = 10, step = 15, every = '4s', max = 70 }",
           "max_latency = { start = 50, step = 25, every = '6s', max = 100 }",
           "bots = { after = '12s', min_humans = 2 }",
           "avoid_rematch = '30s'",
           "same = ['build']",
           "overlap = ['maps']",
           "distinct = ['hero']",
           "bands = { level = [4] }",
           "distance = { level = { start = 3, step = 2, every = '5s', max = 7 } }",
           "crossplay = true",
       }) {
    if (roll.one_in(5)) keys += fmt::format("\n{}", key);
  }
  if (roll.one_in(3)) {
    keys += fmt::format("\ncounts = [{{ attribute = 'class', value = 'medic', {} }}]",
                        roll.any_of({"min = 1", "max = 1", "min = 1, max = 2, per = 'match'"}));
  }
  return keys + roll.any_of({"", "\nwindow = false", "\nwindow = { step = 40, every = '3s' }"});
}

player_request random_player(dice& roll, int number, const std::vector<std::string>& roles) {
  player_request player{.id = fmt::format("p{}", number), .rating = roll.from(1400, 1600)};
  if (!roles.empty() && !roll.one_in(4)) player.roles = roll.some_of(roles);
  if (!roles.empty() && roll.one_in(3)) {
    player.ratings["game:" + roll.any_of(roles)] = roll.from(1300, 1700);
  }
  if (roll.one_in(4))
    player.blocks = {fmt::format("p{}", roll.from(std::max(0, number - 8), number + 8))};
  player.latency = {{"eu", roll.from(10, 80)}, {"us", roll.from(30, 130)}};
  return player;
}

ticket_request random_ticket(dice& roll, const std::string& keys, int first_player) {
  std::vector<std::string> roles;
  for (const char* role : {"tank", "damage", "healer"}) {
    if (keys.find(role) != std::string::npos) roles.emplace_back(role);
  }
  ticket_request request{.fill = !roll.one_in(12)};
  for (int size = roll.one_in(3) ? roll.from(2, 3) : 1; size > 0; --size) {
    request.players.push_back(random_player(roll, first_player++, roles));
  }
  if (roll.one_in(6)) request.region = roll.any_of({"eu", "us"});

  const std::vector<std::string> maps = roll.some_of({"dust", "ice", "lava"});
  request.attributes = {{"build", roll.one_in(6) ? "0.9" : "1.0"},
                        {"maps", std::vector<scalar>{maps.begin(), maps.end()}},
                        {"hero", 1.0 * roll.from(1, 30)},
                        {"level", 1.0 * roll.from(1, 10)},
                        {"platform", roll.any_of({"pc", "xbox"})},
                        {"crossplay", !roll.one_in(4)},
                        {"class", roll.any_of({"medic", "scout", "scout"})}};
  if (roll.one_in(3)) request.attributes["class"] = std::vector<scalar>{"medic"};
  std::erase_if(request.attributes, [&](const auto&) { return roll.one_in(40); });
  return request;
}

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

/// Tries each ticket in each seat, or in none, and asks the checker.
class exhaustive_search {
public:
  exhaustive_search(const std::string& keys, std::map<ticket_serial, checked_ticket> tickets)
      : book_{parse_rules("[modes.game]\n" + keys, "rules")}, tickets_{std::move(tickets)} {
    for (const team_rules& team : mode().teams) match_.teams.push_back({.name = team.name});
    match_.region = mode().regions.front();
  }

  bool finds_a_match() { return place(tickets_.begin()); }

private:
  using cursor = std::map<ticket_serial, checked_ticket>::const_iterator;

  [[nodiscard]] const mode_rules& mode() const { return book_.modes.at("game"); }

  bool place(cursor next) {
    if (next == tickets_.end()) {
      for (std::size_t team = 0; team < match_.teams.size(); ++team) {
        if (match_.teams[team].seats.size() < mode().teams[team].min) return false;
      }
      return broken_rules(book_, "game", tickets_, match_).empty();
    }
    for (std::size_t team = 0; team < match_.teams.size(); ++team) {
      if (seat_players(next, team, 0)) return true;
    }
    return place(std::next(next));
  }

  bool seat_players(cursor ticket, std::size_t team, std::uint16_t index) {
    const std::vector<player_request>& players = ticket->second.request.players;
    if (index == players.size()) return place(std::next(ticket));
    std::vector<seat>& seats = match_.teams[team].seats;
    if (seats.size() == mode().teams[team].max) return false;
    const player_request& player = players[index];
    for (const std::string& role :
         player.roles.empty() ? std::vector<std::string>{""} : player.roles) {
      seats.push_back({ticket->first, index, player.rating, role});
      if (seat_players(ticket, team, index + 1)) return true;
      seats.pop_back();
    }
    return false;
  }

  rulebook book_;
  std::map<ticket_serial, checked_ticket> tickets_;
  lineup match_;
};

struct two_teams {
  double gap = 0;
  double second_leader = 0;  ///< The weaker of the two teams' strongest players.
};

two_teams measure_teams(const std::vector<double>& first, const std::vector<double>& second) {
  double difference = 0;
  for (const double rating : first) difference += rating;
  for (const double rating : second) difference -= rating;
  return {std::abs(difference) / static_cast<double>(first.size()),
          std::min(std::ranges::max(first), std::ranges::max(second))};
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
      for (std::size_t i = 0; i < parties.size(); ++i) {
        std::ranges::copy(parties[i], std::back_inserter(teams.at(mask >> i & 1U)));
      }
      if (std::ssize(teams[0]) == size) splits.push_back(measure_teams(teams[0], teams[1]));
    }

    queue_fixture queue{fmt::format("team_size = {}\nwindow = false", size)};
    for (std::size_t i = 0; i < parties.size(); ++i)
      queue.enqueue(party(fmt::format("t{}-", i), parties[i]));
    REQUIRE(queue.matches.empty() == splits.empty());
    if (splits.empty()) continue;

    const double smallest = std::ranges::min(splits, {}, &two_teams::gap).gap;
    std::erase_if(splits, [&](const two_teams& split) { return split.gap > smallest + 10 + 1e-9; });
    const two_teams best = std::ranges::min(splits, {}, [](const two_teams& split) {
      return std::pair{-split.second_leader, split.gap};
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
