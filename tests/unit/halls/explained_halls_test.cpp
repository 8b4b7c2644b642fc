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
        "away 2 of 2 other tickets. The hall's players have subaru. This ticket lists no second "
        "idol, so it will never give way.");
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

TEST_CASE("a hall that will start with bots says when") {
  hall_fixture halls{"bots = { after = '30s' }"};
  halls.join("ana");
  halls.pass(10s);
  CHECK(explanation_in(halls, "ana").expected_wait == 20s);
}

}  // namespace greenroom
