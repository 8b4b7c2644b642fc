#include "tests/promises/checkers.hpp"

#include <catch2/catch.hpp>

namespace greenroom {
namespace {

using kind = exchange_seen::kind;

/// A sound history, in which Ana and Ben play. Each test spoils it in one way.
struct spoilt_history {
  history seen{.rules = {{.rules = {.modes = {{"duel", {}}}}}},
               .must_match = {"ana", "ben"},
               .final_counts = {{"n0", {{"tickets", 0}}}}};
  seen_match match{"m1", "duel", "default", {}, {team_of("1", "ana"), team_of("2", "ben")}};
  moment clock{};

  spoilt_history() {
    create("ana", "ana");
    create("ben", "ben");
    record(kind::read, "ana", seen_ticket{ticket_state::waiting, 1, 2s});
    record(kind::read, "ana", matched(match));
    record(kind::read, "ben", matched(match));
    REQUIRE_THAT(check_promises(seen), Catch::Equals(breaches{}));
  }

  static seen_team team_of(const std::string& name, const std::string& player) {
    return {name, 0, {{player, player, 1500}}};
  }

  static seen_ticket matched(const seen_match& in, duration waited = 3s) {
    return {.state = ticket_state::matched, .version = 3, .waited = waited, .match = in};
  }

  void record(kind is, const std::string& ticket, decltype(exchange_seen::answer) answer) {
    clock += 10ms;
    seen.exchanges.push_back({is, ticket, clock - 1ms, clock, std::move(answer), true});
  }

  void request(const std::string& ticket, const std::string& player) {
    seen.requests[ticket] = {.id = ticket, .mode = "duel", .players = {{player, 1500}}};
  }

  void create(const std::string& ticket, const std::string& player) {
    request(ticket, player);
    record(kind::create, ticket, seen_ticket{.version = 1, .created = true});
  }
};

}  // namespace

TEST_CASE_METHOD(spoilt_history, "the checkers catch a lost ticket") {
  SECTION("it becomes unknown") {
    record(kind::read, "ana", seen_error{"unknown_ticket"});
  }
  SECTION("it never ends") {
    create("cal", "cal");
  }
  SECTION("it ends twice") {
    record(kind::read, "ana", seen_ticket{ticket_state::expired, 4, 3s, false, "timeout"});
  }
  SECTION("it ends with no reason") {
    create("cal", "cal");
    record(kind::read, "cal", seen_ticket{ticket_state::expired, 2});
  }
  CHECK(check_no_lost_ticket(seen).size() == 1);
}

TEST_CASE_METHOD(spoilt_history, "the checkers catch a double booking") {
  create("cal", "cal");
  SECTION("a player has two live tickets") {
    create("cal again", "cal");
    record(kind::read, "cal", seen_ticket{ticket_state::waiting, 1});
  }
  SECTION("a ticket is in two matches") {
    match.id = "m2";
    match.teams[1] = team_of("2", "cal");
    record(kind::read, "cal", matched(match));
  }
  SECTION("a ticket is not in its own match") {
    record(kind::read, "cal", matched(match));
  }
  SECTION("a match has half of a party") {
    seen.requests.at("ana").players.push_back({.id = "dee"});
  }
  CHECK_FALSE(check_no_double_booking(seen).empty());
}

TEST_CASE_METHOD(spoilt_history, "the checkers catch a broken rule") {
  SECTION("a block") {
    seen.requests.at("ana").players[0].blocks = {"ben"};
  }
  SECTION("rules that came into force while the tickets still waited") {
    seen.rules.push_back({seen.rules[0].rules, 1ms, 2ms});
    seen.rules[1].rules.modes.at("duel").teams.push_back({.name = "3"});
  }
  CHECK_FALSE(check_no_broken_rule(seen).empty());
}

TEST_CASE_METHOD(spoilt_history, "the checkers catch an untruthful reply") {
  SECTION("a stale read") {
    record(kind::read, "ana", seen_ticket{ticket_state::waiting, 1, 3s});
  }
  SECTION("a cancel that succeeds for a matched ticket") {
    record(kind::cancel, "ana", matched(match));
  }
  SECTION("a cancel that is too late for a ticket that was never matched") {
    create("cal", "cal");
    record(kind::cancel, "cal", seen_error{"too_late", "cal"});
  }
  SECTION("a create that happens twice") {
    seen_ticket again = matched(match);
    again.created = true;
    record(kind::create, "ana", again);
  }
  SECTION("a player who is busy with a ticket that has ended") {
    request("ana again", "ana");
    record(kind::create, "ana again", seen_error{"player_busy", "ana"});
  }
  SECTION("a ticket that waits after its id was barred") {
    record(kind::cancel, "cal", seen_error{"unknown_ticket"});
    create("cal", "cal");
  }
  CHECK(check_truthful_replies(seen).size() == 1);
}

TEST_CASE_METHOD(spoilt_history, "the checkers catch a lost place") {
  create("cal", "cal");
  record(kind::read, "cal", seen_ticket{ticket_state::waiting, 1, 9s});
  SECTION("the wait starts again") {
    record(kind::read, "cal", seen_ticket{ticket_state::waiting, 3, 1s});
  }
  SECTION("the ticket times out early") {
    record(kind::read, "cal", seen_ticket{ticket_state::expired, 2, 10s, false, "timeout"});
  }
  CHECK(check_no_lost_place(seen).size() == 1);
}

TEST_CASE_METHOD(spoilt_history, "the checkers catch what is left behind") {
  SECTION("a count") {
    seen.final_counts["n1"]["watchers"] = 1;
  }
  SECTION("nobody counted") {
    seen.final_counts.clear();
  }
  CHECK(check_nothing_left_behind(seen).size() == 1);
}

TEST_CASE_METHOD(spoilt_history, "the checkers catch a cluster that stands still") {
  SECTION("no match") {
    seen.must_match.insert("cal");
  }
  SECTION("no answer") {
    seen.exchanges.push_back({kind::read, "ana", 1s, 7s, no_answer{}, true});
  }
  CHECK(check_matching_goes_on(seen).size() == 1);
}

}  // namespace greenroom
