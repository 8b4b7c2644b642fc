#include "tests/promises/match_checks.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

namespace greenroom {
namespace {

using Catch::Contains;

/// A sound history: Ana and Ben accept, get a server, and are rated for their one result.
struct spoilt_match {
  history seen;
  studio_history& studio = seen.studio.emplace();
  seen_match match{"m1",  "coop", "eu", {{"build", "1"}}, {{"1", 0, {plays("ana"), plays("ben")}}},
                   "gs-1"};
  moment clock{};

  spoilt_match() {
    const mode_rules coop{
        .teams = {{"1", 2, 3}}, .same = {{"build"}}, .allocators = {{"eu", {}}}, .backfill = true};
    seen.rules.push_back({.rules = {.modes = {{"coop", coop}}}});
    studio.allocated_to = {{"gs-1", "m1"}};
    for (const char* id : {"ana", "ben"}) {
      queue(id);
      feed("ticket_accepting", id);
      seen.answers.push_back({id, id, "m1", true, true});
    }
    for (const char* id : {"ana", "ben"}) {
      tell(id, {.state = ticket_state::matched, .match = match});
      feed("ticket_matched", id);
      studio.games_of[id] = 1;
    }
    feed("match_started");
    answer(match_exchange::kind::result, {"ana", "ben"});
    REQUIRE(all_breaches().empty());
  }

  static seen_player plays(const std::string& id) { return {.id = id, .ticket = id}; }

  void queue(const std::string& id) {
    seen.requests[id] = {.id = id, .players = {{.id = id}}, .attributes = match.attributes};
    tell(id, {.created = true});
    feed("ticket_created", id);
  }

  void tell(const std::string& ticket, const seen_ticket& state) {
    clock += 10ms;
    seen.exchanges.push_back({exchange_seen::kind::read, ticket, clock - 1ms, clock, state});
  }

  /// The server is told the match as it is now.
  void answer(match_exchange::kind asked, std::vector<std::string> rated = {}) {
    clock += 10ms;
    studio.exchanges.push_back({asked, clock - 1ms, clock, match, std::move(rated)});
  }

  seen_event& feed(const std::string& type, const std::string& id = {}) {
    return studio.events.emplace_back(seen_event{studio.events.size() + 1, type, id, "m1", id});
  }

  [[nodiscard]] std::string all_breaches() const {
    std::string all;
    for (const auto check :
         {check_feed, check_servers, check_backfill, check_cooldowns, check_results}) {
      all += fmt::to_string(fmt::join(check(seen), "\n"));
    }
    return all;
  }
};

}  // namespace

TEST_CASE_METHOD(spoilt_match, "the checkers catch a feed that skips or repeats") {
  SECTION("a gap") {
    ++studio.events.back().number;
    CHECK_THAT(all_breaches(), Contains("the feed gave event 8 for 7"));
  }
  SECTION("a ticket ends twice") {
    feed("ticket_expired", "ana");
    CHECK_THAT(all_breaches(), Contains("the feed tells ana as"));
  }
}

TEST_CASE_METHOD(spoilt_match, "the checkers catch a server that is early, shared or forgotten") {
  SECTION("an address before the commit") {
    tell("ana", {.state = ticket_state::reserved, .has_early_address = true});
    CHECK_THAT(all_breaches(), Contains("before its commit"));
  }
  SECTION("a second server") {
    studio.allocated_to[match.server = "gs-2"] = "m1";
    answer(match_exchange::kind::read);
    CHECK_THAT(all_breaches(), Contains("has two servers"));
  }
  SECTION("another match's server") {
    studio.allocated_to.at("gs-1") = "m2";
    CHECK_THAT(all_breaches(), Contains("lacks a server of its own"));
  }
  SECTION("the server in play is given back") {
    feed("server_unused").server = "gs-1";
    CHECK_THAT(all_breaches(), Contains("was reported as unused"));
  }
  SECTION("one that no match uses is not") {
    studio.allocated_to["gs-2"] = "m2";
    CHECK_THAT(all_breaches(), Contains("never reported"));
  }
}

TEST_CASE_METHOD(spoilt_match, "the checkers catch a backfill that breaks a rule") {
  queue("cal");
  match.teams[0].players.push_back(plays("cal"));
  std::string expected;
  SECTION("after the result") {
    expected = "took somebody after it was closed";
  }
  SECTION("one too many") {
    match.teams[0].bots = 1;
    expected = "a player too many";
  }
  SECTION("a player twice") {
    match.teams[0].players[0] = plays("cal");
    expected = "cal is in match m1 twice";
  }
  SECTION("a change of sides") {
    match.teams[0].name = "2";
    expected = "ana changed sides";
  }
  SECTION("another build") {
    seen.requests.at("cal").attributes.at("build") = "2";
    expected = "cal differs in build";
  }
  SECTION("a block") {
    seen.requests.at("ana").players[0].blocks = {"cal"};
    expected = "somebody blocks cal";
  }
  SECTION("a ticket that was cancelled") {
    tell("cal", {.state = ticket_state::cancelled});
    expected = "which ended otherwise";
  }
  answer(match_exchange::kind::read);
  CHECK_THAT(all_breaches(), Contains(expected));
}

TEST_CASE_METHOD(spoilt_match, "the checkers catch a cooldown that was not earned") {
  SECTION("with no offer") {
    queue("cal");
    feed("cooldown_started", "cal");
    CHECK_THAT(all_breaches(), Contains("without a ready check"));
  }
  SECTION("after a yes") {
    feed("cooldown_started", "ana");
    CHECK_THAT(all_breaches(), Contains("accepted, and was penalised"));
  }
  SECTION("for a ticket that plays") {
    seen.answers.clear();
    feed("cooldown_started", "ana");
    CHECK_THAT(all_breaches(), Contains("though ana ended otherwise"));
  }
}

TEST_CASE_METHOD(spoilt_match, "the checkers catch a result that does not count once") {
  SECTION("a repeat differs") {
    answer(match_exchange::kind::result, {"ana"});
    CHECK_THAT(all_breaches(), Contains("has two results"));
  }
  SECTION("twice") {
    ++studio.games_of.at("ana");
    CHECK_THAT(all_breaches(), Contains("rated 2 times for 1 results"));
  }
  SECTION("never") {
    studio.games_of.erase("ana");
    CHECK_THAT(all_breaches(), Contains("a rating was lost"));
  }
}

}  // namespace greenroom
