#include "tests/promises/hall_checks.hpp"

#include <catch2/catch.hpp>

namespace greenroom {
namespace {

/// A sound history: Ana and Ben fill a public hall of two, and Cal plays a private round.
struct spoilt_halls {
  history seen;
  seen_match match{"m1", "live", "default", {}, {{"1", 0, {plays("ana", "x"), plays("ben", "y")}}}};
  seen_match round{"m2", "live", "default", {}, {{"1", 0, {plays("cal", "")}}}};
  seen_hall hall{"h1", 2, "live", {{"cal", "x"}}, "K7M2QX", "cal", 1};
  duration waited = 2s;
  moment clock{};

  spoilt_halls() {
    mode_rules live{.kind = mode_kind::hall, .teams = {{"1", 2, 2}}, .hall = {.size = 2}};
    seen.rules.push_back({.rules = {.modes = {{"live", live}}}});
    for (const char* id : {"ana", "ben"}) {
      seen.requests[id] = {.id = id, .players = {{.id = id, .idols = {"x", "y", "z"}}}};
    }
    seen.requests["cal"] = {.id = "cal", .players = {{.id = "cal"}}, .is_private = true};
    tell("cal", {.state = ticket_state::seated, .hall = hall});
    answer(1, round);
    hall.version = 3;
  }

  static seen_player plays(const std::string& id, const std::string& idol) {
    return {.id = id, .ticket = id, .idol = idol};
  }

  void tell(const std::string& ticket, const seen_ticket& state) {
    clock += 10ms;
    seen.exchanges.push_back({exchange_seen::kind::read, ticket, clock - 1ms, clock, state});
  }

  void answer(std::uint32_t number, std::variant<seen_hall, seen_match> reply) {
    clock += 10ms;
    seen.hall_exchanges.push_back({"h1", number, clock - 1ms, clock, std::move(reply)});
  }

  void finish() {
    for (const seen_player& player : match.teams[0].players) {
      tell(player.id, {.state = ticket_state::matched, .waited = waited, .match = match});
    }
    answer(0, hall);
  }
};

}  // namespace

TEST_CASE_METHOD(spoilt_halls, "the hall checkers pass a sound history") {
  finish();
  CHECK_THAT(check_hall_rules(seen), Catch::Equals(breaches{}));
  CHECK_THAT(check_hall_replies(seen), Catch::Equals(breaches{}));
}

TEST_CASE_METHOD(spoilt_halls, "the checkers catch a hall that breaks a rule") {
  std::vector<seen_player>& players = match.teams[0].players;
  SECTION("an idol twice") {
    hall.members.push_back({"dee", "x"});
  }
  SECTION("a player twice") {
    hall.members.push_back({"cal"});
  }
  SECTION("overfull") {
    hall.members = {{"cal"}, {"dee"}, {"eve"}};
  }
  SECTION("no master") {
    hall.master = "dee";
  }
  SECTION("an idol that was not listed") {
    players[1].idol = "w";
  }
  SECTION("an idol given up for nobody") {
    players[0].idol = "z";
  }
  SECTION("an idol given up early") {
    waited = 1999ms;
  }
  SECTION("a barred player") {
    seen.hall_bars.push_back({"h1", "cal"});
  }
  SECTION("a round with one who is away") {
    hall.members = {{"cal", "", member_state::away, false, "1"}};
    tell("cal", {.state = ticket_state::seated, .version = 5, .hall = hall});
    tell("cal", {.state = ticket_state::matched, .version = 7, .match = round});
  }
  SECTION("a short start") {
    players.pop_back();
  }
  finish();
  CHECK_FALSE(check_hall_rules(seen).empty());
}

TEST_CASE_METHOD(spoilt_halls, "the checkers catch an untruthful hall") {
  SECTION("it goes back") {
    hall.version = 1;
  }
  SECTION("it has two states") {
    hall.version = 2;
    hall.members[0].state = member_state::playing;
  }
  SECTION("its code changes") {
    hall.code = "AAAAAA";
  }
  SECTION("it loses a round") {
    hall.round = 0;
  }
  SECTION("it comes back from its end") {
    answer(0, seen_hall{"h1", hall.version++, "live"});
  }
  SECTION("it lacks a ticket that is seated in it") {
    seen.requests["ana"].code = hall.code;
    tell("ana", {.state = ticket_state::seated, .hall = hall});
  }
  SECTION("a lock lets somebody in") {
    hall.locked = true;
    answer(0, hall);
    ++hall.version;
    hall.members.push_back({"dee"});
  }
  SECTION("a ready mark outlasts new settings") {
    hall.settings = "aria";
    hall.members[0].ready = true;
  }
  SECTION("a round is two matches") {
    answer(1, match);
  }
  SECTION("a match is two rounds") {
    answer(2, round);
  }
  finish();
  CHECK_FALSE(check_hall_replies(seen).empty());
}

}  // namespace greenroom
