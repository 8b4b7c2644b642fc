#include "tools/load/ticket_audit.hpp"

#include <catch2/catch.hpp>

#include "tools/load/time_spread.hpp"

namespace greenroom {
namespace {

using namespace std::chrono_literals;

struct audited_run {
  ticket_audit audit{"run-"};
  std::string ana = audit.next_id();
  std::string ben = audit.next_id();
  std::string cho = audit.next_id();
};

/// Each ticket's player has the ticket's id.
client::ticket matched(const std::string& id, const std::string& match, const std::string& other) {
  return {.id = id,
          .state = client::ticket_state::matched,
          .match = client::match{
              .id = match, .teams = {{.players = {{id, id}}}, {.players = {{other, other}}}}}};
}

}  // namespace

TEST_CASE_METHOD(audited_run, "a ticket that is seen many times, in any order, ends once") {
  CHECK(audit.saw(matched(ana, "m1", ben)));
  CHECK_FALSE(audit.saw({.id = ana, .state = client::ticket_state::waiting}));
  CHECK_FALSE(audit.saw(matched(ana, "m1", ben)));
  CHECK(audit.saw(matched(ben, "m1", ana)));

  CHECK(audit.counts().sent == 3);
  CHECK(audit.counts().acknowledged == 2);
  CHECK(audit.counts().matched == 2);
  CHECK(audit.counts().unfinished() == 0);
  CHECK(audit.counts().double_booked == 0);
}

TEST_CASE_METHOD(audited_run, "only an acknowledged ticket of this run can be lost") {
  audit.saw({.id = ana, .state = client::ticket_state::waiting});
  audit.saw(matched(ben, "m1", "another-run-0"));
  audit.saw({.id = "run-3", .state = client::ticket_state::waiting});

  CHECK(audit.counts().unfinished() == 1);
  CHECK(audit.unfinished_ids() == std::vector{ana});
}

TEST_CASE_METHOD(audited_run, "every way of booking a ticket twice is counted") {
  const client::ticket cancelled{.id = ana, .state = client::ticket_state::cancelled};
  client::ticket against_herself = matched(ana, "m1", ben);
  against_herself.match->teams[1].players[0].id = ana;
  std::vector<client::ticket> told;
  SECTION("two matches, by its own account") {
    told = {matched(ana, "m1", ben), matched(ana, "m2", cho)};
  }
  SECTION("two matches, by the accounts of others") {
    told = {matched(ben, "m1", ana), matched(cho, "m2", ana)};
  }
  SECTION("cancelled, then in a match") {
    told = {cancelled, matched(ben, "m1", ana)};
  }
  SECTION("in a match, then cancelled") {
    told = {matched(ben, "m1", ana), cancelled};
  }
  SECTION("cancelled and expired") {
    told = {cancelled, {.id = ana, .state = client::ticket_state::expired}};
  }
  SECTION("a player on both sides") {
    told = {against_herself};
  }

  for (const client::ticket& ticket : told) audit.saw(ticket);

  CHECK(audit.counts().double_booked == 1);
}

TEST_CASE_METHOD(audited_run, "a match is complete once all its tickets have heard of it") {
  const client::ticket first = matched(cho, "m1", ana);
  audit.saw(first);
  CHECK_FALSE(audit.completed_by(*first.match));

  audit.saw(matched(ana, "m1", cho));
  CHECK(audit.completed_by(*first.match) == 2U);

  const client::ticket mixed = matched(ben, "m2", "another-run-0");
  audit.saw(mixed);
  CHECK_FALSE(audit.completed_by(*mixed.match));
}

TEST_CASE("a percentile is the smallest time that so many are at or below") {
  time_spread spread;
  CHECK_FALSE(spread.at(0.5));

  for (int count = 200; count > 0; --count) spread.add(count * 1ms);

  CHECK(spread.at(0.5) == 100ms);
  CHECK(spread.at(0.99) == 198ms);
  CHECK(spread.at(1) == 200ms);
}

TEST_CASE("a time keeps three digits, and is never made to look shorter") {
  const auto [taken, shown] =
      GENERATE(table<std::int64_t, std::int64_t>({{0, 0},
                                                  {999, 999},
                                                  {1000, 1000},
                                                  {1001, 1010},
                                                  {9991, 10'000},
                                                  {123'456'789, 124'000'000}}));
  time_spread spread;

  spread.add(time_spread::span{taken});

  CHECK(spread.at(1)->count() == shown);
}

}  // namespace greenroom
