#include "tests/promises/party_checks.hpp"

#include <catch2/catch.hpp>

namespace greenroom {
namespace {

/// A sound history: Ana and Ben wait as a party, and Cal has one alone.
struct spoilt_parties {
  history seen;
  seen_party party{"p", 2, {"ana", "ben"}, "CODE", "ana", "t"};
  seen_party other{"q", 1, {"cal"}, "OTHER", "cal"};
  moment clock{};

  spoilt_parties() {
    seen.rules.push_back({.rules = {.parties = {.max_size = 2}}});
    seen.requests["t"] = {.id = "t", .players = {{.id = "ana"}, {.id = "ben"}}, .party = "p"};
    seen.party_entries = {
        {"ana", "p"}, {"ben", "CODE"}, {"cal", "q"}, {"cal", "CODE"}, {"ben", "OTHER"}};
    show(party);
  }

  void show(const seen_party& state) {
    clock += 10ms;
    seen.party_sightings.push_back({clock - 1ms, clock, state});
  }

  breaches judged_by(breaches (*checker)(const history&)) {
    show(other);
    show(party);
    return checker(seen);
  }
};

}  // namespace

TEST_CASE_METHOD(spoilt_parties, "the party checkers pass a sound history") {
  CHECK(
      judged_by(GENERATE(&check_party_rules, &check_one_party_each, &check_party_replies)).empty());
}

TEST_CASE_METHOD(spoilt_parties, "the checkers catch a party that breaks a rule") {
  SECTION("a stale ticket") {
    party.members.pop_back();
  }
  SECTION("no leader") {
    party.leader = "cal";
  }
  SECTION("a member who never asked") {
    other.members.emplace_back("eve");
  }
  SECTION("too many") {
    party.ticket.clear();
    party.members.emplace_back("cal");
  }
  CHECK(judged_by(check_party_rules).size() == 1);
}

TEST_CASE_METHOD(spoilt_parties, "the checkers catch a player in two parties") {
  other.members.emplace_back("ben");
  CHECK_FALSE(judged_by(check_one_party_each).empty());
}

TEST_CASE_METHOD(spoilt_parties, "the checkers catch an untruthful party") {
  SECTION("it goes back") {
    party.version = 1;
  }
  SECTION("it has two states") {
    party.leader = "ben";
  }
  SECTION("its code changes") {
    party.version = 3;
    party.code = "NEW";
  }
  CHECK_FALSE(judged_by(check_party_replies).empty());
}

}  // namespace greenroom
