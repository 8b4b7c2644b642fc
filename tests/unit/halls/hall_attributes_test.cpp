// Players' own attributes, `allow`, and rules that give way by a hall's oldest or newest ticket.

#include "hall_fixture.hpp"

namespace greenroom {
namespace {

ticket_request playing(const std::string& player, const std::string& map) {
  ticket_request request = hall_fixture::solo(player);
  request.players[0].attributes = {{"map", map}};
  return request;
}

}  // namespace

TEST_CASE("a hall goes by each player's attributes, and by the mode's defaults") {
  hall_fixture halls{"size = 2\nattributes.map = 'ice'\nsame = ['map']"};
  halls.join(playing("ana", "dust"));
  halls.join(playing("ben", "ice"));
  halls.join("cal");
  CHECK(halls.company_of("cal") == names{"ben", "cal"});
  CHECK(halls.ticket("cal").match->players->attributes == attribute_map{{"map", "ice"}});
}

TEST_CASE("halls merge once a rule has lapsed for all, and a newcomer must wait for that too") {
  hall_fixture halls{"size = 3\ndistinct = [{ attribute = 'map', lapses_after = '20s' }]"};
  halls.join(playing("ana", "ice"));
  halls.join(playing("ben", "ice"));
  halls.pass(19s);
  CHECK(halls.company_of("ana") == names{"ana"});
  halls.pass(2s);
  CHECK(halls.company_of("ana") == names{"ana", "ben"});

  halls.join(playing("cal", "dust"));
  halls.pass(19s);
  CHECK(halls.company_of("cal") == names{"cal"});
  halls.pass(2s);
  CHECK(halls.state_of("cal") == ticket_state::matched);
}

TEST_CASE(
    "a hall that the oldest's wait brought together does not start on it once they have left") {
  hall_fixture halls{
      "size = { min = 2, max = 4, after = '25s' }\nsame = [{ attribute = 'map', lapses_after = "
      "'40s', by = 'oldest' }]"};
  halls.join(playing("ana", "ice"));
  halls.pass(41s);
  halls.commits = false;
  halls.submit(playing("ben", "dust"));
  halls.submit(playing("cal", "lava"));
  halls.decide();
  while (!halls.in_flight.empty()) halls.land();
  REQUIRE(halls.company_of("ben").size() > 1);
  halls.commits = true;
  halls.leave("ana");
  halls.pass(39s);
  CHECK(halls.matches == 0);
  halls.pass(2s);
  CHECK(halls.company_of("ben") == names{"ben", "cal"});
  CHECK(halls.matches == 1);
}

TEST_CASE("a hall's least size falls in steps") {
  hall_fixture halls{"size = { max = 5, min = { start = 5, steps = { '10s' = 4, '30s' = 2 } } }"};
  halls.join(hall_fixture::party({"ana", "ben", "cal"}));
  halls.pass(29s);
  CHECK(halls.matches == 0);
  halls.pass(2s);
  CHECK(halls.matches == 1);
}

TEST_CASE("allow keeps a player out of public halls and private ones, by code too") {
  hall_fixture halls{"allow.map = ['ice']"};
  CHECK(halls.submit(playing("ana", "dust")).refused == refusal::invalid_request);
  for (const std::string map : {"dust", "ice"}) {
    ticket_request opener = playing("ben", map);
    opener.is_private = true;
    CHECK(halls.submit(opener).is_new == (map == "ice"));
  }
  for (const std::string map : {"dust", "ice"}) {
    ticket_request guest = playing("cal", map);
    guest.mode.clear();
    guest.code = halls.ticket("ben").hall->code;
    CHECK(halls.submit(guest).is_new == (map == "ice"));
  }
}

}  // namespace greenroom
