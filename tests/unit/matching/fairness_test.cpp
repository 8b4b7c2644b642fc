// What a player would call unfair, under the default rules.

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "queue_fixture.hpp"
#include "random_play.hpp"

namespace greenroom {
namespace {

ticket_request again(const std::string& player) {
  ticket_request request = solo(player);
  request.id += " again";
  return request;
}

/// Two solo players a second, and a party of five every `between_parties` seconds.
void play_fives_among_solos(queue_fixture& queue, int between_parties, int seconds) {
  for (int half = 1; half <= 2 * seconds; ++half) {
    queue.run_for(500ms);
    queue.enqueue(solo(fmt::format("solo{}", half)));
    if (half % (2 * between_parties) == 0) queue.enqueue(party_of(5, fmt::format("five{}-", half)));
  }
}

std::ptrdiff_t fives_against_solos(const queue_fixture& queue) {
  return std::ranges::count_if(queue.matches, [](const made_match& match) {
    return match.teams.begin()->size() != match.teams.rbegin()->size();
  });
}

}  // namespace

TEST_CASE("with two teams, nobody can make their own play short unless the mode allows it") {
  ticket_request alone = solo("ana");
  alone.fill = false;
  CHECK_THAT(queue_fixture{"team_size = 5"}.refusal_of(alone), Catch::StartsWith("fill: "));
  CHECK(queue_fixture{"team_size = 5\nfill = 'optional'"}.refusal_of(alone).empty());
  CHECK(queue_fixture{"teams = 25\nteam_size = 4"}.refusal_of(alone).empty());
  CHECK(queue_fixture{}.refusal_of(alone).empty());
}

TEST_CASE("neither the side nor the seat follows a ticket's age, size or rating") {
  const std::string keys = GENERATE("", "team_size = 3", "teams = 3\nteam_size = 2");
  queue_fixture queue{keys + "\nwindow = false"};
  dice roll{1};
  for (int i = 0; queue.matches.size() < 1500; ++i) {
    const int size = !keys.empty() && roll.one_in(8) ? 2 : 1;
    queue.enqueue(party_of(size, fmt::format("t{}-", i), roll.from(1000, 2000)));
    queue.run_for(1ms);
  }
  std::map<std::string, double> in_first_team;
  double oldest_sits_first = 0;
  double expected_to_sit_first = 0;
  for (const made_match& match : queue.matches) {
    const std::vector<const seat*> seats = match.players.seats();
    const std::vector<seat>& first = match.players.teams[0].seats;
    const auto count = [&](const char* what, const seat* taken) {
      in_first_team[what] += static_cast<double>(std::ranges::count(first, *taken));
    };
    count("oldest", std::ranges::min(seats, {}, &seat::ticket));
    count("best", std::ranges::max(seats, {}, &seat::rating));
    oldest_sits_first +=
        first[0].ticket == std::ranges::min(first, {}, &seat::ticket).ticket ? 1 : 0;
    expected_to_sit_first +=
        1.0 / static_cast<double>(lineup{.teams = {{.seats = first}}}.tickets().size());
  }
  const double even = 1500.0 / static_cast<double>(queue.matches[0].teams.size());
  for (const auto& [what, count] : in_first_team) CHECK(count == Approx(even).margin(75));
  CHECK(oldest_sits_first == Approx(expected_to_sit_first).margin(75));
}

TEST_CASE("parties wait a little for each other, and meet solos when no party is in sight") {
  queue_fixture queue{"team_size = 5"};
  SECTION("one every ten seconds: only the first has no reason to wait") {
    play_fives_among_solos(queue, 10, 215);
    CHECK(fives_against_solos(queue) == 1);
    CHECK_FALSE(queue.waits("five420-"));
  }
  SECTION("one every two minutes is not worth waiting for") {
    play_fives_among_solos(queue, 120, 363);
    CHECK(fives_against_solos(queue) == 3);
  }
  SECTION("the party that was expected does not come") {
    play_fives_among_solos(queue, 10, 20);
    int sent = 0;
    const auto solos_come_for = [&](duration span) {
      for (; span > 0ms; span -= 500ms) {
        queue.run_for(500ms);
        queue.enqueue(solo(fmt::format("late{}", ++sent)));
      }
    };
    solos_come_for(74s);
    CHECK(queue.waits("five40-"));
    CHECK_THAT(queue.explain("five40-").summary, Catch::Contains("party of like size"));
    solos_come_for(4s);
    CHECK_FALSE(queue.waits("five40-"));
  }
  SECTION("the mode does not care") {
    queue.change_rules("team_size = 5\nprefer = { party_size = 0 }");
    play_fives_among_solos(queue, 10, 105);
    CHECK(fives_against_solos(queue) == 10);
  }
}

TEST_CASE("the deal spreads parties over the sides") {
  const int size = GENERATE(4, 10);
  queue_fixture queue{fmt::format("team_size = {}", size)};
  std::vector tickets{party_of(2, "low", 1499), party_of(2, "high", 1501)};
  for (int i = 4; i < 2 * size; ++i) tickets.push_back(solo(fmt::format("p{}", i)));
  queue.enqueue_all(tickets);
  for (const team_tickets& team : queue.only_match().teams) {
    CHECK(team.contains("low") != team.contains("high"));
  }
}

TEST_CASE("a mode can limit a party's size, and its spread of ratings") {
  queue_fixture queue{
      "roles = { tank = 1, damage = 4 }\nratings = 'elo'\n"
      "party = { max_size = 2, max_rating_spread = 500 }"};
  CHECK(queue.refusal_of(party("duo", {1000, 1500})).empty());
  CHECK_THAT(queue.refusal_of(party_of(3, "trio")), Catch::Contains("party.max_size is 2"));
  CHECK_THAT(queue.refusal_of(party("duo", {1501, 1000})),
             Catch::Contains("too far apart") && !Catch::Contains("501"));

  ticket_request by_role = party("duo", {1000, 1000});
  by_role.players[1].ratings["game:tank"] = 2000;
  CHECK_THAT(queue.refusal_of(by_role), Catch::Contains("party.max_rating_spread"));

  queue.submit(import_ratings{"game", {{"kept1", {1000}}, {"kept2", {2000}}}});
  ticket_request kept = party_of(2, "kept");
  for (player_request& player : kept.players) player.rating.reset();
  queue.enqueue(kept);
  CHECK(queue.view("kept").reason->code == "party_rating_spread");
}

TEST_CASE("a range of sizes gathers for a while, unless it says otherwise") {
  const auto [after, matches] =
      GENERATE(table<std::string, std::size_t>({{"", 1}, {", after = '0s'", 4}}));
  queue_fixture queue{"teams = 1\nteam_size = { min = 2, max = 8" + after + " }"};
  for (int i = 0; i < 8; ++i) {
    queue.enqueue(solo(fmt::format("p{}", i)));
    queue.run_for(250ms);
  }
  CHECK(queue.matches.size() == matches);
}

TEST_CASE("gathering ends in time for a short timeout, and before bots come") {
  const auto [keys, at] = GENERATE(table<std::string, duration>(
      {{"", 10s}, {"timeout = '6s'", 3s}, {"bots = { after = '2s' }", 2s}}));
  queue_fixture queue{"teams = 1\nteam_size = { min = 2, max = 8 }\n" + keys};
  queue.enqueue_all({solo("ana"), solo("ben")});
  queue.run_for(1min);
  CHECK(queue.only_match().at == at);
  CHECK(queue.only_match().players.teams[0].bots == 0);
}

TEST_CASE("a newcomer takes the free seat where their ping is lowest, or else any") {
  queue_fixture queue{"regions = ['eu', 'us']\nbackfill = true\nmax_latency = 150"};
  for (const std::string region : {"eu", "us"}) {
    for (const char* side : {"1", "2"}) {
      ticket_request request = solo(region + side);
      request.region = region;
      queue.enqueue(request);
    }
  }
  const bool us_has_room = GENERATE(true, false);
  queue.leave("eu1");
  if (us_has_room) queue.leave("us1");
  ticket_request newcomer = solo("new");
  newcomer.players[0].latency = {{"eu", 140}, {"us", 20}};
  queue.enqueue(newcomer);
  queue.run_for(1s);
  CHECK(queue.backfills.at(0).players.region == (us_has_room ? "us" : "eu"));
}

TEST_CASE("a mode can ask that humans share teams, and bots fill the others") {
  const auto [humans, teams] = GENERATE(table<std::string, std::multiset<std::size_t>>(
      {{"spread", {1, 1, 1, 1}}, {"together", {0, 0, 2, 2}}}));
  queue_fixture queue{"teams = 4\nteam_size = 2\nbots = { humans = '" + humans + "' }"};
  queue.enqueue_all({solo("a"), solo("b"), solo("c"), solo("d")});
  queue.run_for(30s);
  std::multiset<std::size_t> sizes;
  for (const team_lineup& team : queue.only_match().players.teams) sizes.insert(team.seats.size());
  CHECK(sizes == teams);
}

TEST_CASE("the time without a rematch counts from the match's end too") {
  const auto [keys, is_reported] = GENERATE(table<std::string, bool>(
      {{"", true}, {"ratings = 'elo'", true}, {"ratings = 'elo'", false}}));
  queue_fixture queue{"avoid_rematch = '3s'\n" + keys};
  queue.enqueue_all({solo("ana"), solo("ben")});
  queue.run_for(4s);
  if (is_reported) queue.submit(report_result{queue.matches[0].id, {.ranks = {1, 2}}});
  queue.enqueue_all({again("ana"), again("ben")});
  queue.fail_over();
  queue.run_for(1min);
  CHECK(queue.matches.at(1).at == 7s);
}

TEST_CASE("a mode can let the rule against rematches lapse, once both have waited") {
  queue_fixture queue{"avoid_rematch = { for = '10m', lapses_after = '1m' }"};
  queue.enqueue_all({solo("ana"), solo("ben")});
  queue.enqueue(again("ana"));
  queue.run_for(10s);
  queue.enqueue(again("ben"));
  queue.run_for(5min);
  CHECK(queue.matches.at(1).at == 70s);
}

}  // namespace greenroom
