#include "hall_fixture.hpp"

namespace greenroom {
namespace {

ticket_request with_attributes(const std::string& player, attribute_map attributes) {
  ticket_request request = hall_fixture::solo(player);
  request.attributes = std::move(attributes);
  return request;
}

ticket_request blocking(const std::string& player, names blocked) {
  ticket_request request = hall_fixture::solo(player);
  request.players[0].blocks = std::move(blocked);
  return request;
}

ticket_request with_pings(const std::string& player, double eu, double us) {
  ticket_request request = hall_fixture::solo(player);
  request.players[0].latency = {{"eu", eu}, {"us", us}};
  return request;
}

/// Seats these tickets in a hall of their own behind the queue's back, which would have merged it.
void put_in_a_hall(hall_fixture& halls, const std::vector<ticket_request>& tickets) {
  const queue_assignment queue = halls.book.assignment(queue_id{0});
  seat_tickets seating{queue.id, queue.epoch, mint<hall_id>(queue.epoch, halls.count("halls") + 1)};
  for (const ticket_request& request : tickets) {
    const auto serial = std::get<ticket_serial>(halls.submit(request).subject);
    seating.places.push_back({serial, {}, names(request.players.size())});
  }
  REQUIRE(halls.book.apply(seating).is_new);
}

}  // namespace

TEST_CASE("five players make a match, and see each other arrive") {
  hall_fixture halls;
  halls.join("ana", {"subaru"});
  const std::uint32_t alone = halls.ticket("ana").version;
  halls.join("ben", {"mao"});

  CHECK(halls.state_of("ana") == ticket_state::seated);
  CHECK(halls.ticket("ana").version > alone);
  CHECK(halls.company_of("ana") == names{"ana:subaru", "ben:mao"});

  for (const char* player : {"cal", "dee", "eve"}) halls.join(player);
  CHECK(halls.state_of("ana") == ticket_state::matched);
  CHECK(halls.company_of("eve") == names{"ana:subaru", "ben:mao", "cal", "dee", "eve"});
  halls.check_nothing_is_left();
}

TEST_CASE("a burst of 100 opens 20 halls, even while no seat has been answered") {
  hall_fixture halls;
  for (int i = 0; i < 100; ++i) {
    halls.submit(hall_fixture::solo("p" + std::to_string(i), {"idol" + std::to_string(i)}));
    halls.decide();
  }
  halls.settle();

  CHECK(halls.matches == 20);
  CHECK(halls.count("halls") == 20);
}

TEST_CASE("a newcomer takes the fullest hall that fits, and the oldest among equals") {
  hall_fixture halls;
  for (const char* player : {"ana", "ben", "cal"}) halls.join(player, {"subaru"});
  halls.join(blocking("dee", {"ana"}));
  halls.join("eve");

  CHECK(halls.company_of("ben") == names{"ben:subaru", "dee", "eve"});
  CHECK(halls.count("open_halls") == 3);
}

TEST_CASE("same and bands keep players apart, and the match names the shared value") {
  hall_fixture halls{"size = 2\nsame = [\"play\"]\nbands = { power = [150000] }"};
  halls.join(with_attributes("ana", {{"play", "2d"}, {"power", 149'999.0}}));
  halls.join(with_attributes("ben", {{"play", "3d"}, {"power", 149'999.0}}));
  halls.join(with_attributes("cal", {{"play", "2d"}, {"power", 150'000.0}}));
  halls.join(with_attributes("dee", {{"play", "2d"}, {"power", 900'000.0}}));

  CHECK(halls.company_of("dee") == names{"cal", "dee"});
  CHECK((halls.ticket("dee").match->players->attributes.at("play") == attribute{"2d"}));
  CHECK(halls.count("open_halls") == 2);
}

TEST_CASE("a block keeps two players out of one hall, whoever came first, and in a party too") {
  hall_fixture halls;
  std::vector tickets{blocking("ana", {"cal"}), hall_fixture::party({"ben", "cal"})};
  if (GENERATE(false, true)) std::swap(tickets[0], tickets[1]);
  for (const ticket_request& request : tickets) halls.join(request);
  halls.join(hall_fixture::party({"dee", "eve"}));
  halls.pass(1min);

  CHECK(halls.matches == 0);
  CHECK(halls.ticket("ana").hall->id != halls.ticket("ben").hall->id);
}

TEST_CASE("halls merge when both windows have widened") {
  hall_fixture halls{"size = 2\nwindow = { start = 50, step = 25, every = \"10s\", max = 300 }"};
  for (const auto& [player, rating] : {std::pair{"ana", 1500}, {"ben", 1600}}) {
    ticket_request request = hall_fixture::solo(player);
    request.players[0].rating = rating;
    halls.join(request);
    halls.pass(5s);
  }
  halls.pass(1min);

  CHECK(halls.state_of("ben") == ticket_state::matched);
  CHECK(halls.ticket("ben").waited == 20s);
}

TEST_CASE("five with one first idol play after idol_patience, and the earliest keeps it") {
  hall_fixture halls;
  for (const char* player : {"a", "b", "c", "d", "e"}) {
    halls.join(player, {"subaru", std::string{"second-"} + player});
    halls.pass(10ms);
  }
  halls.pass(1min);

  CHECK(halls.company_of("a") ==
        names{"a:subaru", "b:second-b", "c:second-c", "d:second-d", "e:second-e"});
  CHECK(halls.ticket("e").waited == 2s);
}

TEST_CASE("a player with one idol waits for a hall that lacks it, and is told why at the end") {
  hall_fixture halls{"size = 2\ntimeout = \"1m\""};
  halls.join("ana", {"subaru", "mao"});
  halls.join("ben", {"subaru"});
  halls.pass(59s);
  CHECK(halls.company_of("ben") == names{"ben:subaru"});

  SECTION("another hall comes") {
    for (const char* player : {"cal", "dee"}) halls.join(player);
    CHECK(halls.company_of("ben") == names{"ben:subaru", "dee"});
  }
  SECTION("none does") {
    halls.pass(1s);
    CHECK(halls.ticket("ben").reason->code == "timeout");
    CHECK_THAT(halls.ticket("ben").reason->message, Catch::Contains("idols"));
  }
}

TEST_CASE("a first choice beats a second, and comes back when its holder leaves") {
  hall_fixture halls;
  halls.join("ana", {"subaru"});
  halls.join("ben", {"subaru", "mao", "rei"});
  halls.pass(2s);
  CHECK(halls.company_of("ana") == names{"ana:subaru", "ben:mao"});

  halls.join("cal", {"mao", "yuta"});
  CHECK(halls.company_of("ana") == names{"ana:subaru", "ben:rei", "cal:mao"});

  halls.leave("ana");
  CHECK(halls.company_of("ben") == names{"ben:subaru", "cal:mao"});
}

TEST_CASE("a party is seated together, and settles its own clash of idols at once") {
  hall_fixture halls;
  halls.join(hall_fixture::party({"ana", "ben", "cal"}));
  ticket_request trio = hall_fixture::party({"dee", "eve", "fay"});
  trio.players[0].idols = {"subaru", "mao"};
  trio.players[1].idols = {"subaru"};
  halls.join(trio);

  CHECK(halls.company_of("dee") == names{"dee:mao", "eve:subaru", "fay"});
}

TEST_CASE("a ticket that no public hall could start with is refused at once") {
  hall_fixture halls;
  ticket_request request = hall_fixture::party({"ana", "ben"});
  SECTION("too large") {
    request = hall_fixture::party({"a", "b", "c", "d", "e", "f"});
  }
  SECTION("one idol between two") {
    request.players[0].idols = request.players[1].idols = {"subaru"};
  }
  SECTION("too small to do without fill") {
    request.fill = false;
  }
  CHECK(halls.submit(request).refused == refusal::invalid_request);
}

TEST_CASE("a leaver's seat and idol are free at once, but not before min_stay") {
  hall_fixture halls{"min_stay = \"3s\""};
  halls.join("ana", {"subaru"});
  halls.join("ben");
  const hall_view hall = *halls.ticket("ana").hall;
  halls.pass(2999ms);
  CHECK(halls.book.apply(cancel_ticket{"ana"}).refused == refusal::too_early);
  CHECK(halls.book.apply(remove_member{hall.id, "ana", "ana", 9}).refused == refusal::too_early);
  CHECK(halls.book.apply(remove_member{hall.id, "ana", "ben", 9}).refused == refusal::not_master);

  halls.pass(1ms);
  halls.leave("ana");
  halls.join("cal", {"subaru"});
  CHECK(halls.company_of("ben") == names{"ben", "cal:subaru"});
}

TEST_CASE("a lapsed lease frees the seat inside min_stay") {
  hall_fixture halls{"min_stay = \"1m\""};
  ticket_request leased = hall_fixture::solo("ana");
  leased.lease = 2s;
  halls.join(leased);
  halls.join("ben");
  halls.pass(2s);

  CHECK(halls.ticket("ana").reason->code == "lease_expired");
  CHECK(halls.company_of("ben") == names{"ben"});
}

TEST_CASE("halls that leavers have thinned merge and play") {
  hall_fixture halls;
  const auto solo = [](const char* player) { return hall_fixture::solo(player); };
  put_in_a_hall(halls, {solo("a"), solo("b"), solo("c"), solo("x")});
  names playing{"a", "b", "c", "d", "e"};
  SECTION("three and two") {
    put_in_a_hall(halls, {solo("y"), solo("d"), solo("e")});
  }
  SECTION("three and three, of whom the oldest five play") {
    put_in_a_hall(halls, {solo("y"), solo("d"), solo("e"), solo("f")});
  }
  SECTION("solo players make way for a party") {
    put_in_a_hall(halls, {solo("y"), hall_fixture::party({"d", "e", "f"})});
    playing = {"a", "b", "d", "e", "f"};
  }
  halls.book.apply(cancel_ticket{"x"});
  halls.leave("y");

  CHECK(halls.state_of("a") == ticket_state::matched);
  CHECK(halls.company_of("a") == playing);
}

TEST_CASE("a player waits in their best region, until a match elsewhere needs them") {
  hall_fixture halls{"size = 3\nregions = [\"eu\", \"us\"]\nmax_latency = 80"};
  halls.join(with_pings("ana", 20, 140));
  halls.join(with_pings("ben", 70, 30));
  halls.join(with_pings("cal", 140, 30));
  halls.join(with_pings("dee", 30, 70));
  CHECK(halls.company_of("ana") == names{"ana", "dee"});
  CHECK(halls.company_of("ben") == names{"ben", "cal"});

  halls.pass(hall_policy::region_patience);
  CHECK(halls.matches == 1);
  halls.check_nothing_is_left();
}

TEST_CASE("a hall starts short, or with bots, after its oldest ticket's wait") {
  hall_fixture halls{R"(size = { min = 3, max = 5, after = "20s" }
                        bots = { after = "1m", min_humans = 2 })"};
  const int players = GENERATE(1, 2, 3);
  for (int i = 0; i < players; ++i) {
    halls.join("p" + std::to_string(i));
    halls.pass(1s);
  }
  halls.pass(2min);

  const ticket_view oldest = halls.ticket("p0");
  REQUIRE((oldest.state == ticket_state::matched) == (players > 1));
  if (players == 1) return;
  CHECK(oldest.waited == (players == 3 ? 20s : 60s));
  CHECK(oldest.match->players->teams[0].bots == (players == 3 ? 0 : 3));
}

TEST_CASE("when a claim falls through, those who remain keep their seats and their age") {
  hall_fixture halls;
  halls.commits = false;
  halls.join("ana");
  const hall_id hall = halls.ticket("ana").hall->id;
  halls.pass(7s);
  halls.join(hall_fixture::party({"ben", "cal", "dee"}));
  halls.join("eve");
  REQUIRE(halls.state_of("ana") == ticket_state::reserved);
  halls.commits = true;

  SECTION("one leaves") {
    halls.leave("eve");
    CHECK(halls.ticket("ana").hall->id == hall);
    CHECK(halls.ticket("ana").waited == 7s);
    halls.join("fay");
    CHECK(halls.company_of("ana") == names{"ana", "ben", "cal", "dee", "fay"});
  }
  SECTION("its coordinator dies") {
    halls.restart();
    halls.pass(10s);
    CHECK(halls.ticket("ana").waited == 17s);
  }
  CHECK(halls.state_of("ana") == ticket_state::matched);
}

TEST_CASE("new rules seat everyone afresh, at their old age") {
  hall_fixture halls;
  halls.join(with_attributes("ana", {{"play", "2d"}}));
  halls.join(with_attributes("ben", {{"play", "3d"}}));
  halls.join(hall_fixture::party({"cal", "dee"}));
  halls.pass(9s);
  halls.change_rules("same = [\"play\"]");
  halls.settle();

  CHECK(halls.count("open_halls") == 3);
  CHECK(halls.ticket("ana").waited == 9s);
}

TEST_CASE("a search among 5,000 halls that can never merge is bounded") {
  hall_fixture halls;
  for (int i = 0; i < 5000; ++i) halls.submit(hall_fixture::solo(std::to_string(i), {"subaru"}));
  halls.decide();

  CHECK(halls.in_flight.size() < 200);
  CHECK(halls.queues.begin()->second.next_due() <= halls.book.now());
}

TEST_CASE("the ledger refuses a seat or a match that a hall should never have asked for") {
  hall_fixture halls{"size = 3"};
  halls.join("ana", {"subaru"});
  halls.join("ben");
  for (const char* player : {"cal", "dee"}) halls.submit(hall_fixture::solo(player));
  const hall_id hall = halls.ticket("ana").hall->id;
  const queue_assignment queue = halls.book.assignment(queue_id{0});
  const hall_place ana{halls.ticket("ana").serial, hall, {"subaru"}};
  const hall_place ben{halls.ticket("ben").serial, hall, {""}};
  const hall_place cal{halls.ticket("cal").serial, {}, {"mao"}};
  const hall_place dee{halls.ticket("dee").serial, {}, {"subaru"}};
  const auto seating = [&](std::vector<hall_place> places, queue_epoch epoch) {
    return halls.book.apply(seat_tickets{queue.id, epoch, hall, std::move(places)}).refused;
  };
  const auto starting = [&](std::vector<seat> seats, std::uint16_t bots) {
    const lineup players{.teams = {{"1", bots, std::move(seats)}}};
    return halls.book.apply(claim_tickets{match_id{7}, {queue.id, queue.epoch, players, hall}})
        .refused;
  };
  const seat ana_plays{.ticket = ana.ticket, .idol = "subaru"};

  CHECK(seating({ana, ben, dee}, queue.epoch) == refusal::idol_taken);
  CHECK(seating({ana, ben, cal, dee}, queue.epoch) == refusal::hall_full);
  CHECK(seating({ana, cal}, queue.epoch) == refusal::stale_hall);
  CHECK(seating({ana, ben, {cal.ticket, hall, {""}}}, queue.epoch) == refusal::ticket_taken);
  CHECK(seating({ana, ana, ben}, queue.epoch) == refusal::invalid_request);
  CHECK(seating({ana, ben, cal}, queue_epoch{}) == refusal::stale_epoch);
  CHECK(starting({ana_plays}, 0) == refusal::stale_hall);
  CHECK(starting({ana_plays, {.ticket = ben.ticket, .idol = "subaru"}}, 0) == refusal::stale_hall);
  CHECK(starting({ana_plays, {ben.ticket}}, 2) == refusal::stale_hall);
  CHECK(starting({ana_plays, {ben.ticket}, {cal.ticket}}, 0) == refusal::ticket_taken);
  CHECK(halls.company_of("ana") == names{"ana:subaru", "ben"});
}

}  // namespace greenroom
