#include <cmath>
#include <set>

#include "core/halls/share_code.hpp"
#include "core/ledger/restore.hpp"
#include "friends.hpp"

namespace greenroom {

TEST_CASE("a code reads the same in any case, with spaces or dashes, and in full width") {
  CHECK(read_share_code(GENERATE("K7M2QX", "k7m2qx", " K7M-2qx\n", "k7 m2\u00a0qx", "K7M\u20132QX",
                                 "Ｋ７Ｍ２ＱＸ", "ｋ７ｍ　ー－２ｑｘ")) == "K7M2QX");
  CHECK(read_share_code("ａｚＡＺ０９") == "AZAZ09");
}

TEST_CASE("codes use their whole alphabet, and it has no look-alikes") {
  std::set<char> used;
  std::set<std::string> codes;
  for (std::uint64_t attempt = 0; attempt < 1000; ++attempt) {
    const std::string code = make_share_code(41, attempt, 6);
    used.insert(code.begin(), code.end());
    codes.insert(code);
  }
  CHECK(codes.size() == 1000);
  CHECK(std::string(used.begin(), used.end()) == code_alphabet);
  CHECK(code_alphabet.find_first_of("0O1ILBSZGU") == std::string_view::npos);
}

TEST_CASE_METHOD(friends, "two halls never share a code, even from the same entropy") {
  ticket_request opener = solo("ben");
  opener.is_private = true;
  join(opener);

  CHECK(ticket("ben").hall->code != code);
  CHECK(ticket("ben").hall->code.size() == 9);
}

TEST_CASE_METHOD(friends, "a join by code is seated at once, or told why not") {
  CHECK(enter("ben", {"subaru"}) == refusal::idol_taken);
  CHECK_FALSE(enter("ben", {"subaru", "mao"}));
  CHECK(enter("ben") == refusal::player_busy);

  ticket_request other_play = by_code("cal");
  other_play.attributes = {{"play", "3d"}};
  CHECK(submit(other_play).refused == refusal::attribute_differs);
  ticket_request blocker = by_code("cal");
  blocker.players[0].blocks = {"ben"};
  CHECK(submit(blocker).refused == refusal::blocked);
  blocker.players[0].blocks = {"eve"};
  CHECK(submit(blocker).is_new);
  CHECK_FALSE(submit(blocker).refused);
  CHECK(enter("eve") == refusal::blocked);

  CHECK_FALSE(enter("dee"));
  ticket_request pair = by_code("fay");
  pair.players.push_back({.id = "gus"});
  CHECK(submit(pair).refused == refusal::hall_full);
  CHECK_FALSE(enter("fay"));
  settle();
  CHECK(company_of("ana") == names{"ana:subaru", "ben:mao", "cal", "dee", "fay"});
  CHECK(state_of("ana") == ticket_state::seated);
}

TEST_CASE_METHOD(friends, "a public ticket never lands in a private hall") {
  ticket_request stranger = solo("ben");
  stranger.attributes = {{"play", "2d"}};
  join(stranger);

  CHECK(members() == names{"ana"});
}

TEST_CASE_METHOD(friends, "one code serves round after round, and a latecomer plays in the next") {
  enter("ben");
  CHECK(start("ben", 1).refused == refusal::not_master);
  CHECK(start("ana", 2).refused == refusal::stale_hall);
  const outcome first = start("ana", 1);
  CHECK(start("ana", 2).refused == refusal::too_early);
  enter("cal");
  restart();

  CHECK((start("ana", 1).subject == first.subject));
  CHECK(company_of("ana") == names{"ana:subaru", "ben"});
  CHECK(members() == names{"ana*", "ben*", "cal"});

  CHECK_FALSE(enter("ana", {"rei"}));
  const outcome second = start("ana", 2);
  CHECK((second.subject != first.subject));
  CHECK(company_of("cal2") == names{"cal", "ana:rei"});
  CHECK(view().round == 3);
  CHECK(start("ana", 1).refused == refusal::stale_hall);
  check_nothing_is_left();
}

TEST_CASE_METHOD(friends, "those who play keep seat and idol until they stay away too long") {
  for (const char* player : {"ben", "cal", "dee", "eve"}) enter(player);
  start("ana", 1);
  CHECK(enter("fay") == refusal::hall_full);
  CHECK(enter("ben", {"subaru"}) == refusal::idol_taken);
  pass(10min - 1ms);
  CHECK_FALSE(enter("cal"));
  CHECK(members() == names{"ana?", "ben?", "cal", "dee?", "eve?"});

  pass(1ms);
  CHECK(members() == names{"cal"});
  CHECK(view().master == "cal");
}

TEST_CASE_METHOD(friends,
                 "when the master goes mid-round, the longest-standing member takes over") {
  enter("ben");
  enter("cal");
  const outcome round = start("ana", 1);
  enter("cal");

  SECTION("by leaving") {
    CHECK_FALSE(remove("ana", "ana"));
  }
  SECTION("by queueing elsewhere") {
    join("elsewhere");
    join(ticket_request{.id = "again", .mode = "live", .players = {{.id = "ana"}}});
  }
  SECTION("by opening another hall") {
    join(ticket_request{
        .id = "again", .mode = "live", .players = {{.id = "ana"}}, .is_private = true});
  }
  CHECK(view().master == "ben");
  CHECK((start("ana", 1).subject == round.subject));
  CHECK_FALSE(enter("dee"));
  CHECK(members() == names{"ben*", "cal", "dee"});
  check_nothing_is_left();
}

TEST_CASE_METHOD(friends, "the master removes a member, and a repeat spares one who came back") {
  enter("ben");
  CHECK(remove("ben", "ana") == refusal::not_master);
  const remove_member removal{hall, "ana", "ben", view().version};
  CHECK_FALSE(book.apply(removal).refused);
  CHECK(ticket("ben1").reason->code == "removed");
  CHECK_FALSE(book.apply(removal).refused);

  enter("ben");
  CHECK(book.apply(removal).refused == refusal::stale_hall);
  CHECK(members() == names{"ana", "ben"});
}

TEST_CASE_METHOD(friends, "an empty or idle hall ends, and its code with it") {
  SECTION("empty") {
    CHECK_FALSE(remove("ana", "ana"));
    CHECK_FALSE(remove("ana", "ana"));
  }
  SECTION("idle") {
    pass(20min);
    enter("ben");
    pass(30min - 1ms);
    CHECK(members() == names{"ana", "ben"});
    pass(1ms);
    CHECK(ticket("ana").reason->code == "hall_idle");
  }
  SECTION("idle, while its round awaits a server") {
    change_rules(
        "idle_timeout = '10s'\nallocator = { kind = 'webhook', url = 'http://192.0.2.1/' }");
    enter("ben");
    pass(9s);
    REQUIRE_FALSE(start("ana", 1).refused);
    pass(9s);
    CHECK(state_of("ana") == ticket_state::reserved);
    pass(1s);
    CHECK(ticket("ana").reason->code == "hall_idle");
  }
  SECTION("too large for new rules") {
    enter("ben");
    enter("cal");
    change_rules("size = 2");
    CHECK(ticket("ana").reason->code == "rules_changed");
  }
  CHECK(enter("dee") == refusal::unknown_hall);
  CHECK(start("ana", 1).refused == refusal::unknown_hall);
  check_nothing_is_left();
}

TEST_CASE_METHOD(friends, "a player who guesses is refused even a right code, for a while") {
  for (int i = 0; i < 5; ++i) CHECK(guess("eve") == refusal::unknown_hall);
  restart();
  CHECK(guess("eve") == refusal::rate_limited);
  CHECK(enter("eve") == refusal::rate_limited);
  CHECK_FALSE(enter("ben"));

  pass(10s);
  CHECK_FALSE(enter("eve"));
}

TEST_CASE_METHOD(friends, "others' wrong codes never keep out a player with a right one") {
  for (int i = 0; i < 1000; ++i) {
    const std::string number = std::to_string(100'000 + i);
    REQUIRE(guess("eve" + number, "000" + number) == refusal::unknown_hall);
    guess("mal" + number, number);
  }

  CHECK_FALSE(enter("ben"));
  check_nothing_is_left();
}

TEST_CASE("a default code is harder to hit at any rate than six characters were at ten a second") {
  constexpr double more_than_a_cluster_takes = 150'000;
  const auto codes = [](double length) {
    return std::pow(static_cast<double>(code_alphabet.size()), length);
  };

  CHECK(more_than_a_cluster_takes / codes(static_cast<double>(friends{}.code.size())) <
        10 / codes(6));
}

TEST_CASE("guesses at short codes meet the cluster's limit, but a stale invitation counts once") {
  friends hall{"code_length = 6"};
  hall.start("ana", 1);
  for (int i = 0; i < 200; ++i)
    CHECK(hall.guess("fan" + std::to_string(i)) == refusal::unknown_hall);
  CHECK_FALSE(hall.enter("cal"));

  for (int i = 1; i < 100; ++i) {
    CHECK(hall.guess("eve" + std::to_string(i), std::to_string(100'000 + i)) ==
          refusal::unknown_hall);
  }
  hall.restart();
  CHECK(hall.guess("ben") == refusal::rate_limited);
  CHECK(hall.enter("ben") == refusal::rate_limited);
  CHECK_FALSE(hall.enter("ana"));
  hall.check_nothing_is_left();
}

TEST_CASE_METHOD(friends, "a restore ends a private hall, even in the middle of a round") {
  enter("ben");
  start("ana", 1);
  enter("cal");

  book = ledger{restored(book.snapshot(), 7)};

  CHECK(ticket("cal2").reason->code == "restored");
  CHECK(count("open_halls") + count("codes") + count("kept_seats") == 0);
}

TEST_CASE_METHOD(friends, "a private request that contradicts itself is refused") {
  ticket_request request = by_code("ben");
  SECTION("it opens and joins") {
    request.is_private = true;
  }
  SECTION("its code is only dashes") {
    request.code = "- -";
  }
  SECTION("it opens a hall of no mode") {
    request.code.clear();
    request.is_private = true;
  }
  CHECK(submit(request).refused == refusal::invalid_request);
}

}  // namespace greenroom
