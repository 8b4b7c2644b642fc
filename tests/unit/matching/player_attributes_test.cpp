// Attributes of each player, what a mode declares of them, and `allow`.

#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {
namespace {

attribute list_of(std::vector<scalar> items) {
  return items;
}

}  // namespace

TEST_CASE("a player's attribute wins over the ticket's, and that over the mode's default") {
  queue_fixture queue{
      "teams = 1\nteam_size = 3\nwindow = false\nattributes.skill = 10\nrating_from = 'skill'"};
  queue.enqueue(with(having("duo", {{{"skill", 30.0}}, {}}), {{"skill", 20.0}}));
  queue.enqueue(solo("ana", 1500));

  std::multiset<double> ratings;
  for (const seat* taken : queue.only_match().players.seats())
    ratings.insert(taken->rating.value());
  CHECK(ratings == std::multiset<double>{10, 20, 30});
}

TEST_CASE("the window holds for a rating that comes from an attribute") {
  queue_fixture queue{"window = 50\nrating_from = 'skill'"};
  queue.enqueue(having("ana", "skill", 1000.0));
  queue.enqueue(having("ben", "skill", 1051.0));
  queue.enqueue(having("cal", "skill", 1101.0));
  queue.run_for(4min + 50s);

  CHECK(queue.only_match().teams == std::set<team_tickets>{{"ben"}, {"cal"}});
  CHECK(queue.refusal_of(solo("dee", std::nullopt)) ==
        "players[0].attributes.skill: in mode game, players[0].attributes.skill is needed, to "
        "match by rating");
}

TEST_CASE("a ticket that its attributes keep out of every match is refused, with the field") {
  const auto [keys, request, says] = GENERATE(table<std::string, ticket_request, std::string>({
      {"attributes.hero.type = 'string'", solo("a"),
       "players[0].attributes.hero is needed, as a string"},
      {"attributes.level = 1", having("a", "level", "3"),
       "players[0].attributes.level must be a number"},
      {"allow.build = ['1.5', '1.6']", with(solo("a"), {{"build", "1.4"}}),
       R"(attributes.build is "1.4", and allow takes only "1.5", "1.6")"},
      {"allow.build = ['1.5']", solo("a"), R"(attributes.build is needed, as one of "1.5")"},
      {"allow.build = '1.5'", each_having("a", "build", {"1.5", 1.5}),
       "players[1].attributes.build is 1.5"},
      {"allow.maps.except = ['ice']", having("a", "maps", list_of({"dust", "ice"})), R"(is "ice")"},
      {"allow.maps.any_of = ['ice']", having("a", "maps", list_of({"dust"})),
       R"(must have one of "ice")"},
      {"allow.level = { above = 9, max = 20 }", having("a", "level", 9.0), "only above 9"},
      {"same = ['map']", each_having("a", "map", {"ice", "dust"}), "differs within the party"},
      {"overlap = ['maps']", each_having("a", "maps", {list_of({"ice"}), "dust"}),
       "every player of the ticket lists"},
      {"distinct = ['hero']", each_having("a", "hero", {"axe", "axe"}),
       "repeats a value within the party"},
      {"bands.level = [5]", each_having("a", "level", {4.0, 5.0}), "another band"},
      {"distance.level = 3", each_having("a", "level", {1.0, 5.0}),
       "differs too much within the party"},
      {"team_same = ['clan']", each_having("a", "clan", {"owls", "cats"}), "for a whole team"},
      {"team_distance.level = 3", solo("a"), "attributes.level is needed, as a number"},
      {"counts = [{ attribute = 'class', value = 'medic', max = 1 }]",
       each_having("a", "class", {"medic", list_of({"spy", "medic"})}), "gives 2 players"},
      {"blocks_from = 'foes'", each_having("a", "foes", {"a2", list_of({})}), R"(blocks "a2")"},
      {"latency = 'required'", solo("a"), "players[0].latency is needed"},
  }));
  CHECK_THAT(queue_fixture{"team_size = 2\nwindow = false\n" + keys}.refusal_of(request),
             Catch::Contains(says));
}

TEST_CASE("each player of a party is held against each stranger") {
  const auto [keys, first, second, unsuited, suited] =
      GENERATE(table<std::string, attribute, attribute, attribute, attribute>({
          {"distinct = ['x']", "axe", "bow", "bow", "club"},
          {"distance.x = 3", 1.0, 3.0, 5.0, 4.0},
          {"overlap = ['x']", list_of({"ice", "dust"}), list_of({"dust", "lava"}),
           list_of({"ice", "lava"}), "dust"},
          {"crossplay.platform = 'x'", "pc", "pc", "xbox", "pc"},
          {"blocks_from = 'x'", list_of({}), "unsuited", list_of({}), list_of({})},
          {"counts = [{ attribute = 'x', value = 'medic', max = 1 }]", "spy", "medic",
           list_of({"spy", "medic"}), "spy"},
      }));
  queue_fixture queue{"teams = 1\nteam_size = 3\nwindow = false\n" + keys};
  queue.enqueue(each_having("duo", "x", {first, second}));
  queue.enqueue(having("unsuited", "x", unsuited));
  CHECK(queue.matches.empty());
  queue.enqueue(having("suited", "x", suited));
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"duo", "suited"}});
}

TEST_CASE("friends on two platforms play together, and each must consent to a stranger's") {
  queue_fixture queue{"teams = 1\nteam_size = 3\nwindow = false\ncrossplay = true"};
  queue.enqueue(having("duo", {{{"platform", "pc"}, {"crossplay", true}}, {{"platform", "xbox"}}}));
  queue.enqueue(having("ana", {{{"platform", "pc"}, {"crossplay", true}}}));
  CHECK(queue.matches.empty());
  queue.enqueue(having("ben", {{{"platform", "xbox"}, {"crossplay", true}}}));
  CHECK(queue.only_match().players.attributes.at("platform") == list_of({"pc", "xbox"}));
}

TEST_CASE("a party can count as having its players' mean") {
  queue_fixture queue{
      "teams = 1\nteam_size = 3\nwindow = false\n"
      "attributes.league = { type = 'number', party = 'mean' }\ndistance.league = 1"};
  queue.enqueue(each_having("duo", "league", {1.0, 9.0}));
  queue.enqueue(having("ana", "league", 9.0));
  queue.enqueue(having("ben", "league", 6.0));
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"ben", "duo"}});
}

TEST_CASE("one player with a list counts towards the least of each value in it") {
  queue_fixture queue{
      "teams = 1\nteam_size = 2\nwindow = false\nattributes.can = ['fight']\ncounts = ["
      "{ attribute = 'can', value = 'heal', min = 1 }, { attribute = 'can', value = 'fly', min = 1 "
      "},"
      "{ attribute = 'can', value = 'fight', min = 1 }]"};
  queue.enqueue(having("ana", "can", list_of({"heal", "fly"})));
  queue.enqueue(solo("ben"));
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("overlap can ask that what all accept includes what each plays") {
  queue_fixture queue{
      "teams = 1\nteam_size = 2\nwindow = false\noverlap = [{ attribute = 'accepts', includes = "
      "'hero' }]"};
  queue.enqueue(having("ana", {{{"hero", "axe"}, {"accepts", list_of({"axe", "bow"})}}}));
  queue.enqueue(having("ben", {{{"hero", "club"}, {"accepts", list_of({"axe", "club"})}}}));
  CHECK(queue.explain("ana").turned_away.at("overlap") == 1);
  queue.enqueue(having("cal", {{{"hero", "bow"}, {"accepts", list_of({"axe", "bow"})}}}));
  CHECK(queue.only_match().teams == std::set<team_tickets>{{"ana", "cal"}});
}

TEST_CASE("a leaver takes their own attributes out of a running match") {
  queue_fixture queue{
      "teams = 1\nteam_size = 3\nwindow = false\nbackfill = true\ndistinct = ['hero']"};
  queue.enqueue(each_having("duo", "hero", {"axe", "bow"}));
  queue.enqueue(having("ana", "hero", "club"));
  queue.leave("duo1");
  queue.enqueue(having("ben", "hero", "bow"));
  queue.enqueue(having("cal", "hero", "axe"));
  CHECK(queue.roster().front() == std::set<std::string>{"ana", "cal", "duo2"});
}

TEST_CASE("a waiting ticket of a build that is no longer allowed ends, and is told why") {
  queue_fixture queue{"allow.build = ['1.5', '1.6']"};
  queue.enqueue(with(solo("ana"), {{"build", "1.5"}}));
  queue.change_rules("allow.build = ['1.6']");
  REQUIRE(queue.view("ana").state == ticket_state::expired);
  CHECK_THAT(queue.view("ana").reason->message, Catch::Contains(R"(build is "1.5")"));
}

}  // namespace greenroom
