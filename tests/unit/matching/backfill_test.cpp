#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {
namespace {

using rosters = std::vector<std::set<std::string>>;

/// A queue with backfill whose first match is made of these tickets, after at most ten seconds.
queue_fixture playing(const std::string& keys, std::vector<ticket_request> tickets) {
  queue_fixture queue{"backfill = true\n" + keys};
  queue.enqueue_all(std::move(tickets));
  if (queue.matches.empty()) queue.run_for(10s);
  REQUIRE(queue.matches.size() == 1);
  return queue;
}

ticket_request blocking(ticket_request request, const std::string& blocked) {
  request.players.back().blocks = {blocked};
  return request;
}

ticket_request renamed(ticket_request request, const std::string& id) {
  request.id = id;
  return request;
}

ticket_request without_fill(ticket_request request) {
  request.fill = false;
  return request;
}

}  // namespace

TEST_CASE("six seats hold three, one leaves and five queue: four are seated and the fifth waits") {
  // Any two could start a match of their own.
  queue_fixture queue = playing("teams = 1\nteam_size = { min = 2, max = 6, after = '0s' }",
                                {solo("a"), solo("b"), solo("c")});
  queue.leave("c");
  const bool claims_are_slow = GENERATE(false, true);
  queue.delays_proposals = claims_are_slow;
  if (GENERATE(false, true)) {
    queue.enqueue_all({solo("1"), solo("2"), solo("3"), solo("4"), solo("5")});
  } else {
    for (const char* id : {"1", "2", "3", "4", "5"}) queue.enqueue(solo(id));
  }
  while (!queue.in_flight.empty()) {
    CHECK(queue.in_flight.size() == 1);
    queue.deliver_proposals();
  }
  CHECK(queue.roster() == rosters{{"a", "b", "1", "2", "3", "4"}});
  CHECK(queue.waits("5"));
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("tickets that are promised seats are not lost, whatever becomes of the proposal") {
  queue_fixture queue =
      playing("teams = 1\nteam_size = { min = 2, max = 5, after = '0s' }", {solo("a"), solo("b")});
  queue.delays_proposals = true;
  for (const char* id : {"1", "2", "3"}) queue.enqueue(solo(id));
  queue.run_for(3s);
  REQUIRE(queue.in_flight.size() == 1);
  queue.delays_proposals = false;

  SECTION("it is refused") {
    queue.refuse_proposals();
    CHECK(queue.roster() == rosters{{"a", "b", "1", "2", "3"}});
  }
  SECTION("its ticket is cancelled") {
    queue.cancel("1");
    queue.deliver_proposals();
    CHECK(queue.roster() == rosters{{"a", "b", "2", "3"}});
  }
  SECTION("a held ticket is cancelled, and the next takes its place") {
    queue.enqueue(solo("4"));
    queue.cancel("2");
    queue.deliver_proposals();
    CHECK(queue.roster() == rosters{{"a", "b", "1", "3", "4"}});
  }
  SECTION("somebody leaves meanwhile") {
    queue.leave("a");
    queue.deliver_proposals();
    CHECK(queue.roster() == rosters{{"b", "1", "2", "3"}});
  }
  SECTION("the server closes backfill just then") {
    queue.allow_backfill(false);
    queue.deliver_proposals();
    CHECK(queue.roster() == rosters{{"a", "b"}});
    CHECK(queue.roster(1) == rosters{{"2", "3", "1"}});
    CHECK(queue.view("1").waited == 3s);
  }
}

TEST_CASE("a freed seat goes to a ticket that was waiting, unless backfill is closed or off") {
  queue_fixture queue = playing("", {solo("a"), solo("b")});
  queue.enqueue(solo("c"));
  SECTION("open") {
    queue.leave("a");
    CHECK(queue.roster() == rosters{{"c"}, {"b"}});
  }
  SECTION("closed, and opened again") {
    queue.allow_backfill(false);
    queue.leave("a");
    CHECK(queue.waits("c"));
    queue.allow_backfill(true);
    CHECK(queue.roster() == rosters{{"c"}, {"b"}});
  }
  SECTION("off") {
    queue.change_rules("match_timeout = '1h'");
    queue.leave("a");
    CHECK(queue.waits("c"));
  }
  SECTION("with teams that the rules no longer have") {
    queue.change_rules("backfill = true\nteams = 3");
    queue.leave("a");
    CHECK(queue.waits("c"));
  }
}

TEST_CASE("a seat is filled before a new match is made, even of tickets that came earlier") {
  queue_fixture queue = playing("", {solo("a", 1500), solo("b", 1500)});
  queue.leave("a");
  queue.enqueue_all({solo("far", 1580), solo("near", 1540)});
  CHECK(queue.roster() == rosters{{"near"}, {"b"}});
  CHECK(queue.waits("far"));
}

TEST_CASE("blocks hold both ways in backfill, for as long as the player is there") {
  const bool sitter_blocks = GENERATE(false, true);
  const ticket_request duo = party_of(2, "duo");
  queue_fixture queue =
      playing("team_size = 2", {sitter_blocks ? blocking(duo, "eve") : duo, solo("a"), solo("b")});
  queue.leave("a");
  queue.enqueue(sitter_blocks ? solo("eve") : blocking(solo("eve"), "duo2"));
  queue.run_for(1min);
  CHECK(queue.waits("eve"));
  queue.leave("duo2");
  CHECK(queue.backfills.size() == 1);
}

TEST_CASE("two newcomers who block each other do not both get in") {
  queue_fixture queue = playing("team_size = 2", {party_of(2, "duo"), solo("a"), solo("b")});
  queue.leave("a");
  queue.leave("b");
  queue.delays_proposals = GENERATE(false, true);
  queue.enqueue(blocking(solo("c"), "d"));
  queue.enqueue(solo("d"));
  queue.deliver_proposals();
  queue.deliver_proposals();
  CHECK_FALSE(queue.waits("c"));
  CHECK(queue.waits("d"));
}

TEST_CASE("a leaver may come back, but a player who still has a seat gets no second one") {
  queue_fixture queue = playing("avoid_rematch = '10m'", {solo("a"), solo("b")});
  queue.leave("a");
  queue.enqueue(renamed(solo("b"), "b-again"));
  CHECK(queue.waits("b-again"));
  queue.enqueue(renamed(solo("a"), "a-again"));
  queue.run_for(3s);
  CHECK(queue.roster() == rosters{{"a"}, {"b"}});
}

TEST_CASE("two opponents who have left may come back together") {
  queue_fixture queue = playing(
      "avoid_rematch = '10m'\nteam_size = { min = 1, max = 2, after = '1s' }\nmax_size_gap = 0",
      {solo("a"), solo("b"), solo("c"), solo("d")});
  const rosters before = queue.roster();
  const std::string one = *before[0].begin();
  const std::string other = *before[1].begin();
  queue.leave(one);
  queue.leave(other);
  queue.enqueue_all({renamed(solo(one), "one-again"), renamed(solo(other), "other-again")});
  queue.run_for(3s);
  CHECK(queue.roster() == before);
}

TEST_CASE("opponents of another match do not meet again by backfill") {
  queue_fixture queue = playing("avoid_rematch = '1m'", {solo("a"), solo("b")});
  queue.enqueue_all({renamed(solo("a"), "a-again"), solo("c")});
  queue.leave("c");
  queue.enqueue(renamed(solo("b"), "b-again"));
  queue.run_for(59s);
  CHECK(queue.waits("b-again"));
  queue.run_for(1s);
  CHECK_FALSE(queue.waits("b-again"));
}

TEST_CASE(
    "the windows of those who sit stand still while a match is full, and widen while it is not") {
  queue_fixture queue = playing("", {solo("a", 1500), solo("b", 1500)});
  queue.enqueue(solo("c", 1600));
  queue.run_for(1min);
  queue.leave("a");
  queue.run_for(19s);
  CHECK(queue.waits("c"));
  queue.run_for(1s);
  CHECK(queue.roster() == rosters{{"c"}, {"b"}});
}

TEST_CASE("a newcomer's own window and latency cap widen as usual, also after a failover") {
  queue_fixture queue = playing(
      "window_rule = 'either'\nmax_latency = { start = 50, step = 50, every = '30s', max = 100 }",
      {solo("a"), solo("b")});
  queue.leave("a");
  ticket_request distant = solo("c", 1600);
  distant.players[0].latency = {{"default", 90}};
  queue.enqueue(distant);
  queue.fail_over();
  queue.run_for(29s);
  CHECK(queue.waits("c"));
  queue.run_for(1s);
  CHECK(queue.lineup_of().teams[0].seats.at(0).latency == 90);
}

TEST_CASE("a match is filled from the queue of the region where it plays") {
  const auto with_pings = [](const char* id, double eu, double us) {
    ticket_request request = solo(id);
    request.players[0].latency = {{"eu", eu}, {"us", us}};
    return request;
  };
  queue_fixture queue = playing("regions = ['eu', 'us']\nmax_latency = 80",
                                {with_pings("a", 70, 20), with_pings("b", 70, 20)});
  REQUIRE(queue.only_match().players.region == "us");
  queue.leave("a");
  queue.enqueue(with_pings("paris", 10, 120));
  queue.enqueue(with_pings("boston", 120, 10));
  CHECK(queue.roster() == rosters{{"boston"}, {"b"}});
}

TEST_CASE("a newcomer takes the role that is free, at their rating for it") {
  queue_fixture queue = playing("teams = 1\nroles = { tank = 1, healer = 1 }",
                                {solo("a", 1500, {"tank"}), solo("b", 1500, {"healer", "tank"})});
  queue.leave("a");
  queue.enqueue(solo("healer", 1500, {"healer"}));
  CHECK(queue.waits("healer"));
  ticket_request both = solo("both", 1500, {"healer", "tank"});
  both.players[0].ratings["game:tank"] = 1530;
  queue.enqueue(both);
  REQUIRE(queue.backfills.size() == 1);
  CHECK(queue.backfills[0].roles.at("both") == "tank");
  CHECK(queue.backfills[0].players.teams[0].seats.at(0).rating == 1530);
}

TEST_CASE("the last seat is kept for what the counts need, and a leaver's own values are free") {
  const auto medic = [](const char* id, const char* hero) {
    return with(solo(id), {{"class", "medic"}, {"hero", hero}});
  };
  queue_fixture queue = playing(
      "teams = 1\nteam_size = 3\ndistinct = ['hero']\n"
      "counts = [{ attribute = 'class', value = 'medic', min = 1, max = 1 }]",
      {with(party_of(3, "trio"), {{"class", std::vector<scalar>{"scout", "medic", "scout"}},
                                  {"hero", std::vector<scalar>{"axe", "bow", "cat"}}})});
  queue.leave("trio2");
  queue.enqueue_all({solo("scout"), medic("clash", "axe"), medic("fits", "bow")});
  CHECK(queue.roster() == rosters{{"trio1", "trio3", "fits"}});
}

TEST_CASE("what a match agreed on outlasts its players") {
  const auto wants = [](const char* id, const char* build, std::vector<scalar> maps) {
    return with(solo(id), {{"build", build}, {"maps", std::move(maps)}});
  };
  queue_fixture queue =
      playing("same = ['build']\noverlap = ['maps']",
              {wants("a", "1", {"ice", "dust"}), wants("b", "1", {"lava", "dust", "ice"})});
  queue.leave("a");
  queue.enqueue_all({wants("lava", "1", {"lava"}), wants("old", "0", {"ice"})});
  CHECK(queue.backfills.empty());
  queue.enqueue(wants("dust", "1", {"dust", "sand"}));
  CHECK(queue.roster() == rosters{{"dust"}, {"b"}});
  CHECK((queue.lineup_of().attributes ==
         attribute_map{{"build", "1"}, {"maps", std::vector<scalar>{"dust"}}}));
}

TEST_CASE("a party that refuses fill gets no strangers, and joins none") {
  queue_fixture queue = playing("team_size = 3\nfill = 'optional'",
                                {without_fill(party_of(2, "duo")), party_of(3, "trio")});
  queue.enqueue(solo("a"));
  CHECK(queue.waits("a"));
  queue.cancel("a");
  queue.leave("trio1");
  queue.leave("trio2");
  queue.enqueue(without_fill(solo("loner")));
  CHECK(queue.waits("loner"));
  queue.leave("trio3");
  CHECK_FALSE(queue.waits("loner"));
}

TEST_CASE("newcomers take empty seats first, and then those of bots") {
  queue_fixture queue =
      playing("team_size = 3\nbots = { after = '5s' }", {party_of(2, "duo"), solo("a")});
  const std::size_t duos = queue.roster()[0].contains("a") ? 1 : 0;
  queue.leave("duo1");
  queue.enqueue(solo("b"));
  CHECK(queue.roster()[duos] == std::set<std::string>{"duo2", "b"});
  CHECK(queue.lineup_of().teams[duos].bots == 1);
  queue.enqueue_all({solo("c"), solo("d"), solo("e"), solo("f")});
  for (const team_lineup& team : queue.lineup_of().teams) {
    CHECK(team.seats.size() == 3);
    CHECK(team.bots == 0);
  }
  CHECK(queue.waits("f"));
}

TEST_CASE("where sizes must stay even, newcomers wait to come together") {
  const std::string keys =
      GENERATE("team_size = { min = 1, max = 3, after = '1s' }\nmax_size_gap = 0",
               "teams = 1\nteam_size = { min = 2, max = 6, multiple_of = 2, after = '1s' }");
  queue_fixture queue = playing(keys, {solo("a"), solo("b")});
  queue.enqueue(solo("c"));
  CHECK(queue.waits("c"));
  queue.enqueue_all({solo("d"), solo("e")});
  CHECK_FALSE(queue.waits("c"));
  CHECK_FALSE(queue.waits("d"));
  CHECK(queue.waits("e"));
}

TEST_CASE("a seat goes to who levels the teams, and among equals to the oldest") {
  queue_fixture queue = playing("team_size = 2\nwindow = 500",
                                {party("duo", {1500, 1500}), solo("a", 1400), solo("b", 1600)});
  queue.enqueue_all({solo("low", 1400), solo("high", 1600), solo("later", 1600)});
  queue.leave("b");
  CHECK(queue.backfills.at(0).teams.contains({"high"}));
  queue.leave("a");
  CHECK(queue.backfills.at(1).teams.contains({"low"}));
}

TEST_CASE("the stronger newcomer joins the weaker team") {
  queue_fixture queue =
      playing("team_size = 2\nwindow = 500", {party("x", {1600, 1400}), party("y", {1600, 1400})});
  queue.leave("x1");
  queue.leave("y2");
  queue.enqueue_all({solo("low", 1420), solo("high", 1580)});
  CHECK_THAT(queue.roster(), Catch::UnorderedEquals(rosters{{"x2", "high"}, {"y1", "low"}}));
}

TEST_CASE("among thousands of open matches and tickets that never fit, work grows with their sum") {
  const auto searches_with = [](int crowd) {
    queue_fixture queue{
        "backfill = true\nteams = 1\nteam_size = 20\nwindow = false\n"
        "distinct = ['hero']\nroles = { tank = 1, damage = 19 }\nbots = { after = '1s' }"};
    const auto axe = [](const char* prefix, int number, const char* role) {
      return with(solo(fmt::format("{}{}", prefix, number), 1500, {role}), {{"hero", "axe"}});
    };
    for (int i = 0; i <= crowd; ++i) {
      queue.enqueue(axe("sits", i, i < crowd ? "tank" : "damage"));
      queue.run_for(1s);
    }
    REQUIRE(std::ssize(queue.matches) == crowd + 1);
    queue.searches = 0;
    std::vector<ticket_request> tickets;
    tickets.reserve(static_cast<std::size_t>(crowd));
    for (int i = 0; i < crowd; ++i) tickets.push_back(axe("waits", i, "damage"));
    // Without bots, those who wait start no matches of their own.
    queue.change_rules(
        "backfill = true\nteams = 1\nwindow = false\ndistinct = ['hero']\n"
        "roles = { tank = 1, damage = 19 }");
    queue.enqueue_all(std::move(tickets));
    const std::size_t searches = queue.searches;

    // Only the newest match lacks a tank.
    queue.enqueue(solo("tank", 1500, {"tank"}));
    CHECK(queue.view("tank").match->id == queue.matches.back().id);
    return searches;
  };
  const std::size_t with_fewer = searches_with(1000);
  CHECK(with_fewer > 1);
  CHECK(searches_with(4000) <= 5 * with_fewer);
}

}  // namespace greenroom
