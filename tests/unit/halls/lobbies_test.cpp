#include <catch2/catch.hpp>

#include "friends.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

constexpr const char* custom_keys =
    R"(teams = [{ name = "red", size = 2 }, { name = "blue", size = 2 }]
spectators = 1
require_ready = true
ratings = "elo"
)";

shared_bytes song(const std::string& name) {
  return shared_bytes{encode(name)};
}

names teams_in(const hall_view& hall) {
  names teams;
  for (const hall_view::member& member : hall.members) teams.push_back(member.team);
  return teams;
}

}  // namespace

TEST_CASE("an opener whose phone is in the background is away, and keeps seat and mastership") {
  friends hall{"", 30s};
  hall.pass(59s);
  CHECK_FALSE(hall.enter("ben"));
  hall.restart();
  hall.pass(1s);
  CHECK(hall.members() == names{"ana?", "ben"});
  CHECK(hall.view().master == "ana");
  CHECK(hall.enter("cal", {"subaru"}) == refusal::idol_taken);

  hall.book.apply(renew_presence{"ana"});
  CHECK(hall.members() == names{"ana", "ben"});
  CHECK(hall.state_of("ana") == ticket_state::seated);
  hall.check_nothing_is_left();
}

TEST_CASE("a member who is away is left out of a round, and loses the seat after away_timeout") {
  friends hall{"", 30s};
  hall.enter("ben");
  hall.pass(30s);
  CHECK_FALSE(hall.start("ana", 1).refused);
  CHECK(hall.company_of("ben1") == names{"ben"});
  CHECK(hall.start("ana", 2).refused == refusal::too_early);
  hall.pass(10min - 1ms);
  CHECK(hall.state_of("ana") == ticket_state::seated);
  hall.pass(1ms);
  CHECK(hall.ticket("ana").reason->code == "lease_expired");
}

TEST_CASE("a member who is away is not busy, and their new ticket takes the old one's place") {
  friends hall{"", 30s};
  hall.enter("ben");
  const ticket_request elsewhere{.id = "again", .mode = "live", .players = {{.id = "ana"}}};
  CHECK(hall.submit(elsewhere).refused == refusal::player_busy);
  hall.pass(30s);
  SECTION("elsewhere") {
    CHECK(hall.submit(elsewhere).is_new);
    CHECK(hall.members() == names{"ben"});
  }
  SECTION("in the same hall") {
    CHECK_FALSE(hall.enter("ana"));
    CHECK(hall.members() == names{"ana", "ben"});
    CHECK(hall.view().master == "ana");
  }
  CHECK(hall.ticket("ana").reason->code == "lease_expired");
  hall.check_nothing_is_left();
}

TEST_CASE("a node that watches for a member keeps them present, until it dies") {
  friends hall{"", 30s};
  hall.book.apply(renew_presence{"ana", true}, incarnation{1});
  hall.pass(20min);
  CHECK(hall.members() == names{"ana"});
  hall.book.apply(batch{.position = 2,
                        .time = hall.book.now(),
                        .member_changes = {take_over{{node_token{2}, "n2"}}}});
  hall.pass(30s);
  CHECK(hall.members() == names{"ana?"});
}

TEST_CASE(
    "a minute after a round has closed without its master's return, a present member takes over") {
  friends hall{"match_timeout = '1h'"};
  for (const char* player : {"ben", "cal"}) hall.enter(player);
  const auto round = std::get<match_id>(hall.start("ana", 1).subject);
  hall.enter("cal");
  hall.pass(25min);
  CHECK(hall.members() == names{"ana*", "ben*", "cal"});

  hall.book.apply(report_result{round, {{1}}});
  hall.pass(10s - 1ms);
  CHECK(hall.members() == names{"ana*", "ben*", "cal"});
  hall.pass(50s);
  CHECK(hall.members() == names{"ana?", "ben?", "cal"});
  CHECK(hall.view().master == "ana");
  hall.pass(1ms);
  CHECK(hall.view().master == "cal");
  hall.enter("ana");
  CHECK(hall.view().master == "cal");
  CHECK_FALSE(hall.start("cal", 2).refused);
  hall.check_nothing_is_left();
}

TEST_CASE_METHOD(friends,
                 "a member who comes back from a round keeps their idol, unless they list others") {
  enter("ben", {"mao"});
  start("ana", 1);
  enter("ana");
  enter("ben", {"rei"});
  CHECK(member("ana").idol == "subaru");
  CHECK(member("ben").idol == "rei");
}

TEST_CASE("with one match at a time, a player in a round can come back to its hall alone") {
  friends hall{"one_match_at_a_time = true"};
  hall.start("ana", 1);
  const ticket_request other{
      .id = "other", .mode = "live", .players = {{.id = "ana"}}, .is_private = true};
  CHECK(hall.submit(other).refused == refusal::in_match);
  CHECK_FALSE(hall.enter("ana"));
}

TEST_CASE_METHOD(friends, "the master changes idol in one call, and stays master") {
  enter("ben", {"mao"});
  CHECK(change("ana", {.idols = names{"mao"}}) == refusal::idol_taken);
  CHECK_FALSE(change("ana", {.idols = names{"mao", "rei"}, .data = song("hat")}));
  CHECK_FALSE(change("ben", {.idols = names{"subaru"}}));
  CHECK(change("eve", {.ready = true}) == refusal::not_a_member);
  const std::uint32_t version = view().version;
  CHECK_FALSE(change("ben", {.idols = names{"subaru"}}));
  CHECK(view().version == version);
  CHECK((member("ana").data == song("hat")));

  CHECK_FALSE(start("ana", 1).refused);
  CHECK(company_of("ana") == names{"ana:rei", "ben:subaru"});
}

TEST_CASE_METHOD(friends,
                 "a barred player is refused, even if the join was on its way or they had left") {
  enter("ben");
  CHECK_FALSE(book.apply(remove_member{hall, "ana", "ben", view().version, true}).refused);
  restart();
  CHECK(enter("ben") == refusal::blocked);

  const ticket_request eve = by_code("eve");
  book.apply(create_ticket{.body = ticket_body{eve},
                           .rules_version = book.rules()->version,
                           .entry = private_entry{code}});
  decide();
  book.apply(remove_member{hall, "ana", "eve", 0, true});
  settle();
  CHECK(decided.back().result.refused == refusal::blocked);
}

TEST_CASE_METHOD(friends, "a locked hall takes back those who played, and nobody new") {
  enter("ben");
  CHECK(as_master("ben", {.locked = true}) == refusal::not_master);
  CHECK_FALSE(as_master("ana", {.locked = true}));
  start("ana", 1);
  CHECK(enter("cal") == refusal::hall_locked);
  CHECK_FALSE(enter("ben"));
  as_master("ana", {.locked = false});
  CHECK_FALSE(enter("cal"));
}

TEST_CASE_METHOD(friends, "a hand-over can be repeated, but gives the old master no further say") {
  for (const char* player : {"ben", "cal"}) enter(player);
  CHECK(as_master("ana", {.master = "eve"}) == refusal::not_a_member);
  CHECK_FALSE(as_master("ana", {.master = "cal"}));
  CHECK_FALSE(as_master("ana", {.master = "cal"}));
  CHECK(as_master("ana", {.master = "cal", .locked = true}) == refusal::not_master);
  CHECK(start("ana", 1).refused == refusal::not_master);
  remove("cal", "cal");
  enter("cal");
  CHECK(view().master == "ana");
}

TEST_CASE_METHOD(friends,
                 "a request outlives the hall's node, and is dropped if no hall rules on it") {
  book.apply(change_hall_member{.hall = hall, .player = "ana", .ready = true});
  SECTION("a new owner") {
    restart();
    settle();
    CHECK(member("ana").ready);
  }
  SECTION("none") {
    book.advance(book.now() + hall_request_table::patience);
    settle();
    CHECK(decided.back().result.refused == refusal::unavailable);
    CHECK_FALSE(member("ana").ready);
  }
  SECTION("too many") {
    const change_hall_member again{.hall = hall, .player = "ana"};
    for (std::size_t i = 1; i < hall_request_table::most_for_a_hall; ++i)
      REQUIRE_FALSE(book.apply(again).refused);
    CHECK(book.apply(again).refused == refusal::overloaded);
  }
  check_nothing_is_left();
}

TEST_CASE("the ledger refuses a ruling that would break a hall") {
  friends hall{custom_keys, 30s};
  hall.enter("ben", {"mao"});
  const auto carried_out = [&](const command& asked, const hall_ruling& ruling) {
    const queue_assignment queue = hall.book.assignment(hall.view().queue);
    const auto request = std::get<hall_request_id>(hall.book.apply(asked).subject);
    return hall.book
        .apply(rule_on_request{queue.id, queue.epoch, request, hall.view().version, ruling})
        .refused;
  };
  const change_hall_member by_ben{.hall = hall.hall, .player = "ben"};
  CHECK(carried_out(by_ben, {.seats = {{"subaru", "blue"}}}) == refusal::idol_taken);
  CHECK(carried_out(by_ben, {.seats = {{"mao", "green"}}}) == refusal::invalid_request);

  const start_round start{hall.hall, "ana", 1};
  const lineup with_ana{
      "default",
      {},
      {{"red", 0, {{.ticket = hall.ticket("ana").serial, .idol = "subaru"}}}, {"blue"}}};
  const bool is_away = GENERATE(false, true);
  if (is_away) hall.book.advance(hall.book.now() + 30s);
  CHECK(carried_out(start, {.round = with_ana}).has_value() == is_away);
}

TEST_CASE("a custom game fills its emptiest team, then its spectators, and members change sides") {
  friends hall{custom_keys};
  ticket_request pair = hall.by_code("ben");
  pair.players.push_back({.id = "cal"});
  hall.submit(pair);
  hall.enter("dee");
  CHECK_FALSE(hall.enter("eve", {"subaru"}));
  CHECK(hall.enter("fay") == refusal::hall_full);
  CHECK(teams_in(hall.view()) == names{"red", "blue", "blue", "red", "spectators"});
  CHECK(hall.member("eve").idol.empty());

  CHECK(hall.change("ben", {.team = "red"}) == refusal::team_full);
  CHECK(hall.change("ben", {.team = "spectators"}) == refusal::team_full);
  CHECK(hall.change("ben", {.team = "green"}) == refusal::invalid_request);
  hall.remove("dee", "dee");
  CHECK_FALSE(hall.change("ben", {.team = "red"}));
  CHECK(hall.submit(hall_fixture::solo("gus")).refused == refusal::invalid_request);

  hall.change_rules("size = 5");
  CHECK(hall.ticket("ana").reason->code == "rules_changed");
}

TEST_CASE(
    "a custom game starts when its players are ready, with its settings, and rates no spectator") {
  friends hall{custom_keys};
  ticket_request trio = hall.by_code("ben");
  trio.players.insert(trio.players.end(), {{.id = "cal"}, {.id = "dee"}});
  hall.submit(trio);
  hall.change("cal", {.team = "spectators"});
  const auto all_mark_ready = [&] {
    for (const char* player : {"ana", "ben", "dee"}) hall.change(player, {.ready = true});
  };
  all_mark_ready();
  hall.as_master("ana", {.settings = song("aria")});
  CHECK(hall.start("ana", 1).refused == refusal::not_ready);
  all_mark_ready();
  hall.as_master("ana", {.settings = song("aria")});
  const auto round = std::get<match_id>(hall.start("ana", 1).subject);

  hall.restart();
  const auto match = hall.book.view(round);
  CHECK((match->players->settings == song("aria")));
  CHECK(match->tickets.size() == 2);
  CHECK(match->player_in(match->players->spectators.at(0)) == "cal");
  CHECK_FALSE(hall.member("ana").ready);
  if (GENERATE(false, true))
    CHECK_FALSE(hall.book.apply(leave_match{round, "cal", trio.id}).refused);
  CHECK_FALSE(hall.book.apply(report_result{round, {{1, 2}, {"cal"}}}).refused);
  CHECK(hall.book.view(round)->ending->ratings.size() == 3);
  CHECK(hall.book.view_player("cal").ratings.empty());
  hall.check_nothing_is_left();
}

TEST_CASE(
    "in a public hall a member takes a free idol, and frees their own for one who wanted it") {
  hall_fixture halls{"size = 4"};
  halls.join("ana", {"subaru"});
  halls.join("ben", {"subaru", "mao"});
  halls.pass(2s);
  const hall_id id = halls.ticket("ana").hall->id;
  REQUIRE(halls.company_of("ana") == names{"ana:subaru", "ben:mao"});

  CHECK(halls.ask(change_hall_member{id, "ana", names{"mao"}}).refused == refusal::idol_taken);
  CHECK(halls.ask(change_hall_member{.hall = id, .player = "ana", .team = "spectators"}).refused ==
        refusal::invalid_request);
  CHECK_FALSE(halls
                  .ask(change_hall_member{
                      .hall = id, .player = "ana", .idols = names{"mao", "rei"}, .ready = true})
                  .refused);
  halls.restart();
  halls.join("cal", {"rei"});
  halls.join("dee", {"yuta"});
  CHECK(halls.company_of("ana") == names{"ana:rei", "ben:subaru", "dee:yuta"});
  CHECK(halls.ticket("ana").hall->members.front().ready);
  CHECK((halls.submit(hall_fixture::solo("ana", {"subaru"})).subject ==
         outcome::subject_id{halls.ticket("ana").serial}));
  halls.check_nothing_is_left();
}

TEST_CASE("in a public hall a lapsed lease still frees the seat") {
  hall_fixture halls;
  ticket_request leased = hall_fixture::solo("ana");
  leased.lease = 30s;
  halls.join(leased);
  halls.join("ben");
  halls.pass(30s);
  CHECK(halls.company_of("ben") == names{"ben"});
}

}  // namespace greenroom
