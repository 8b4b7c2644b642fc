#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "hall_fixture.hpp"

namespace greenroom {
namespace {

explanation explanation_in(const hall_fixture& halls, const std::string& id) {
  return halls.queues.begin()
      ->second.queue()
      .explain(halls.ticket(id).serial, halls.book.now())
      .value();
}

}  // namespace

TEST_CASE("a hall's explanation names the idol that keeps others out") {
  hall_fixture halls{"size = 3"};
  for (const char* player : {"ana", "ben", "cal"}) halls.join(player, {"subaru"});
  CHECK(explanation_in(halls, "ben").summary ==
        "Its hall has 1 of 3 players. No two players may have the same idol (idols), which turned "
        "away 2 of 2 other tickets. The hall's players have subaru. Nobody who waits lists a later "
        "choice that would settle it.");
}

TEST_CASE("a hall's explanation counts those of another class, who have come and gone") {
  hall_fixture halls{"size = 2\nsame = ['song']"};
  for (int i = 0; i < 5; ++i) {
    ticket_request request = hall_fixture::solo(fmt::format("p{}", i));
    request.attributes["song"] = i == 0 ? "ballad" : "anthem";
    halls.join(request);
  }
  CHECK(explanation_in(halls, "p0").summary ==
        "Its hall has 1 of 2 players. All players must have the same song (same), which turned "
        "away 4 of 4 other tickets. This ticket's song is \"ballad\". That will never give way.");
}

TEST_CASE("a hall's explanation says when a later choice of idol lets another in") {
  hall_fixture halls{"size = 3\nidol_patience = '20s'"};
  halls.join("ana", {"subaru"});
  halls.join("ben");
  halls.join("cal", {"subaru", "mao"});
  const explanation told = explanation_in(halls, "ben");
  CHECK_THAT(told.summary, Catch::EndsWith("have subaru. Later choices settle that in 20 s."));
  halls.pass(told.blamed.at(0).gives_way_in.value());
  CHECK(halls.matches == 1);
}

TEST_CASE("a hall-mate's clash is not told as the ticket's own") {
  hall_fixture halls{"size = 3\ndistance.level = 10"};
  for (const double level : {50, 41, 58}) {
    ticket_request request = hall_fixture::solo(fmt::format("p{}", level));
    request.attributes["level"] = level;
    halls.join(request);
  }
  CHECK_THAT(explanation_in(halls, "p50").summary,
             Catch::Contains("A hall-mate's level is 41, and the nearest of theirs is 58"));
}

TEST_CASE(
    "players of two regions meet for a hall that can start short, and are told so meanwhile") {
  hall_fixture halls{"size = 3\nregions = ['eu', 'us']\nbots = { after = '8s', min_humans = 2 }"};
  for (const double ping : {10, 50}) {
    ticket_request request = hall_fixture::solo(fmt::format("p{}", ping));
    request.players[0].latency = {{"eu", ping}, {"us", 60 - ping}};
    halls.join(request);
  }
  halls.pass(7s);
  CHECK_THAT(explanation_in(halls, "p10").summary, Catch::Contains("in other regions"));
  halls.pass(1s);
  CHECK(halls.matches == 1);
}

TEST_CASE("a hall that will start with bots says when") {
  hall_fixture halls{"bots = { after = '30s' }"};
  halls.join("ana");
  halls.pass(10s);
  CHECK(explanation_in(halls, "ana").expected_wait == 20s);
}

}  // namespace greenroom
