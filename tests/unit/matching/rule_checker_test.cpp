// The checker is only worth something if it can fail.

#include "tests/support/rule_checker.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "queue_fixture.hpp"

namespace greenroom {

TEST_CASE("the rule checker notices each rule that a match breaks") {
  // A duo against two solo players, made after 5 s. It keeps the rules of `team_size = 2`.
  std::map<ticket_serial, checked_ticket> tickets;
  lineup match{.region = "default", .teams = {{.name = "1"}, {.name = "2"}}};
  for (ticket_request request :
       {with(party("duo", {1490, 1510}), {{"level", 1.0}, {"hero", "axe"}, {"platform", "pc"}}),
        with(solo("ana", 1520), {{"level", 5.0}, {"hero", "axe"}, {"platform", "xbox"}}),
        with(solo("ben", 1540), {{"level", 5.0}, {"hero", "bow"}, {"platform", "xbox"}})}) {
    const ticket_serial serial{tickets.size()};
    request.mode = "game";
    request.players[0].latency["default"] = 70;
    for (std::size_t i = 0; i < request.players.size(); ++i) {
      match.teams[tickets.empty() ? 0 : 1].seats.push_back(
          {serial, static_cast<std::uint16_t>(i), request.players[i].rating});
    }
    tickets[serial] = {request, 5s};
  }
  const auto breaches = [&](const std::string& keys) {
    const std::string size = keys.find("team_size") == std::string::npos ? "team_size = 2\n" : "";
    const rulebook book = parse_rules("[modes.game]\n" + size + keys, "rules");
    std::string all;
    for (const std::string& breach :
         broken_rules(book, "game", tickets, match, {{{{"duo1"}, {"ana"}}, 1min}})) {
      all += breach + '\n';
    }
    return all;
  };
  REQUIRE(breaches("").empty());

  SECTION("by the rules") {
    const auto [keys, breach] = GENERATE(table<std::string, std::string>({
        {"window = 39", "window"},
        {"premade_bonus = 100", "window"},
        {"max_latency = 69", "max_latency"},
        {"regions = ['eu']", "region"},
        {"same = ['level']", "same"},
        {"overlap = ['hero']", "overlap"},
        {"distinct = ['hero']", "distinct"},
        {"bands = { level = [5] }", "bands"},
        {"distance = { level = 3 }", "distance"},
        {"crossplay = true", "crossplay"},
        {"avoid_rematch = '61s'", "avoid_rematch"},
        {"avoid_rematch = { for = '61s', lapses_after = '6s' }", "avoid_rematch"},
        {"party = { max_size = 1 }", "party.max_size"},
        {"party = { max_rating_spread = 19 }", "party.max_rating_spread"},
        {"max_party_gap = 0", "max_party_gap"},
        {"max_team_gap = 29", "max_team_gap"},
        {"roles = { tank = 2 }", "roles"},
        {"counts = [{ attribute = 'hero', value = 'axe', max = 1 }]", "too many"},
        {"counts = [{ attribute = 'hero', value = 'bow', min = 1 }]", "too few"},
        {"attributes.hero.type = 'number'", "attributes"},
        {"rating_from = 'level'", "a rating is wrong"},
        {"allow.hero = ['axe']", "allow"},
        {"allow.level.above = 1", "allow"},
        {"teams = [{ allow.hero = 'bow' }, {}]", "allow"},
        {"latency = 'required'", "cannot reach"},
        {"attributes.foe = 'ana'\nblocks_from = 'foe'", "blocks"},
        {"attributes.x = 1\ndistinct = ['x']", "distinct (ticket duo)"},
        {"same = [{ attribute = 'level', lapses_after = '6s' }]", "same"},
        {"window = { start = 0, steps = { '5s' = 39, '6s' = false } }", "window"},
        {"attributes.x = ['axe']\noverlap = [{ attribute = 'x', min = 2 }]", "overlap"},
        {"attributes.x = ['axe']\noverlap = [{ attribute = 'x', includes = 'hero' }]", "overlap"},
        {"counts = [{ attribute = 'hero', value = 'axe', team = '2', max = 0 }]", "too many"},
        {"team_distance.level = 1.9", "team_distance"},
        {"player_distance.rating = 24", "player_distance"},
        {"team_same = ['hero']", "team_same"},
        {"team_distinct = ['hero']", "team_distinct"},
        {"compare = [{ left = { team = '2', sum = 'level' }, is = '<', right = 10 }]", "compare"},
        {"compare = [{ left = { count = 'players' }, within = 0.5, right = { max = 'level' } }]",
         "compare"},
        {"team_size = { max = 3, min = { start = 3, steps = { '6s' = 2 } } }", "too small"},
        {"team_size = 1", "too large"},
        {"team_size = { min = 2, max = 3, after = '6s' }", "too small"},
    }));
    CHECK_THAT(breaches(keys), Catch::Contains(breach));
  }
  SECTION("by whose wait counts") {
    tickets.at(ticket_serial{0}).waited = 7s;
    const std::string rule = "same = [{ attribute = 'hero', lapses_after = '6s', by = ";
    match.attributes = {{"hero", "axe"}};
    CHECK(breaches(rule + "'oldest' }]").empty());
    CHECK_THAT(breaches(rule + "'newest' }]"), Catch::Contains("same"));
  }
  SECTION("by the tickets") {
    tickets.at(ticket_serial{1}).request.players[0].blocks = {"duo2"};
    tickets.at(ticket_serial{2}).request.fill = false;
    CHECK_THAT(breaches(""), Catch::Contains("blocks") && Catch::Contains("fill"));
  }
  SECTION("by the lineup") {
    match.teams[0].bots = match.teams[1].bots = 1;
    CHECK_THAT(breaches("team_size = 3"), Catch::Contains("bots"));
    std::swap(match.teams[0].seats[0], match.teams[1].seats[0]);
    CHECK_THAT(breaches("team_size = 3"), Catch::Contains("split"));
  }
}

TEST_CASE("the rule checker notices each rule that a backfill breaks") {
  // Half of a duo plays against ana, and a pair joins ana.
  std::map<ticket_serial, checked_ticket> tickets;
  for (ticket_request request :
       {with(party("duo", {1500, 1000}), {{"hero", std::vector<scalar>{"axe", "bow"}}}),
        with(solo("ana", 1510), {{"level", 5.0}}),
        with(party("pair", {1540, 1540}), {{"hero", "axe"}, {"level", 1.0}, {"platform", "pc"}})}) {
    const ticket_serial serial{tickets.size()};
    request.mode = "game";
    request.players[0].latency["default"] = 70;
    tickets[serial] = {request, 5s};
  }
  const auto [duo, ana, pair] = std::array{ticket_serial{0}, ticket_serial{1}, ticket_serial{2}};
  lineup running{"default", {}, {{"1", 0, {{duo, 0, 1500}}}, {"2", 0, {{ana, 0, 1510}}}}};
  const lineup added{"default", {}, {{"1"}, {"2", 0, {{pair, 0, 1540}, {pair, 1, 1540}}}}};
  const auto breaches = [&](const std::string& keys) {
    const std::string size = keys.find("team_size") == std::string::npos ? "team_size = 3\n" : "";
    const rulebook book = parse_rules("[modes.game]\n" + size + keys, "rules");
    return fmt::to_string(fmt::join(broken_backfill_rules(book, "game", tickets, running, added,
                                                          {{{{"pair1"}, {"ana"}}, 1min}}),
                                    "\n"));
  };
  REQUIRE(breaches("").empty());

  SECTION("by the rules") {
    const auto [keys, breach] = GENERATE(table<std::string, std::string>({
        {"window = 39", "window"},
        {"max_latency = 69", "max_latency"},
        {"same = ['level']", "same"},
        {"overlap = ['hero']", "overlap"},
        {"distinct = ['hero']", "distinct"},
        {"crossplay = true", "crossplay"},
        {"avoid_rematch = '61s'", "avoid_rematch"},
        {"max_party_gap = 0", "max_party_gap"},
        {"max_team_gap = 29", "max_team_gap"},
        {"roles = { tank = 3 }", "roles"},
        {"counts = [{ attribute = 'hero', value = 'axe', max = 1 }]", "too many"},
        {"counts = [{ attribute = 'hero', value = 'bow', min = 1 }]", "too few"},
        {"allow.level.min = 2", "allow"},
        {"team_same = ['level']", "team_same"},
        {"team_distinct = ['hero']", "team_distinct"},
        {"team_distance.rating = 20", "team_distance"},
        {"player_distance.rating = 20", "player_distance"},
        {"compare = [{ left = { team = '2', max = 'rating' }, is = '<=', right = 1510 }]",
         "compare"},
        {"team_size = 2", "too large"},
        {"team_size = { min = 2, max = 4, multiple_of = 2 }", "multiple_of"},
        {"team_size = { min = 2, max = 4 }\nmax_size_gap = 1", "max_size_gap"},
    }));
    CHECK_THAT(breaches(keys), Catch::Contains(breach));
  }
  SECTION("by who is there") {
    tickets.at(duo).request.players[1].blocks = {"pair1"};
    CHECK(breaches("").empty());
    tickets.at(duo).request.players[0].blocks = {"pair1"};
    tickets.at(ana).request.fill = false;
    tickets.at(ana).request.players[0].id = "pair2";
    CHECK_THAT(breaches(""), Catch::Contains("blocks") && Catch::Contains("fill") &&
                                 Catch::Contains("themselves"));
  }
  SECTION("by what was agreed") {
    running.attributes = {{"build", "1"}};
    CHECK_THAT(breaches("same = ['build']"), Catch::Contains("same") && Catch::Contains("changes"));
  }
}

}  // namespace greenroom
