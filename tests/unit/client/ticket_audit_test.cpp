#include "node/client/ticket_audit.hpp"

#include <catch2/catch.hpp>

#include "node/client/load_run.hpp"

namespace greenroom {
namespace {

struct audited_run {
  ticket_audit audit{"run-"};
  std::string ana = audit.next_id();
  std::string ben = audit.next_id();
  std::string cho = audit.next_id();
};

/// Each ticket's player has the ticket's id.
told_ticket matched(const std::string& id, const std::string& match, const std::string& other) {
  return {.id = id,
          .state = ticket_state::matched,
          .match = told_match{.id = match,
                              .teams = {{.players = {{id, id}}}, {.players = {{other, other}}}}}};
}

}  // namespace

TEST_CASE_METHOD(audited_run, "a ticket that is seen many times, in any order, ends once") {
  CHECK(audit.saw(matched(ana, "m1", ben)));
  CHECK_FALSE(audit.saw({.id = ana, .state = ticket_state::waiting}));
  CHECK_FALSE(audit.saw(matched(ana, "m1", ben)));
  CHECK(audit.saw(matched(ben, "m1", ana)));

  CHECK(audit.counts().sent == 3);
  CHECK(audit.counts().acknowledged == 2);
  CHECK(audit.counts().matched == 2);
  CHECK(audit.counts().unfinished() == 0);
  CHECK(audit.counts().double_booked == 0);
}

TEST_CASE_METHOD(audited_run, "only an acknowledged ticket of this run can be lost") {
  audit.saw({.id = ana, .state = ticket_state::waiting});
  audit.saw(matched(ben, "m1", "another-run-0"));
  audit.saw({.id = "run-3", .state = ticket_state::waiting});

  CHECK(audit.counts().unfinished() == 1);
  CHECK(audit.unfinished_ids() == std::vector{ana});
}

TEST_CASE_METHOD(audited_run, "every way of booking a ticket twice is counted") {
  const told_ticket cancelled{.id = ana, .state = ticket_state::cancelled};
  told_ticket against_herself = matched(ana, "m1", ben);
  against_herself.match->teams[1].players[0].id = ana;
  std::vector<told_ticket> told;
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
    told = {cancelled, {.id = ana, .state = ticket_state::expired}};
  }
  SECTION("a player on both sides") {
    told = {against_herself};
  }

  for (const told_ticket& ticket : told) audit.saw(ticket);

  CHECK(audit.counts().double_booked == 1);
}

TEST_CASE("a percentile is the smallest time that so many are at or below") {
  time_spread spread;
  CHECK_FALSE(spread.at(0.5));

  for (int count = 200; count > 0; --count) spread.add(duration{count});

  CHECK(spread.at(0.5)->count() == 100);
  CHECK(spread.at(0.99)->count() == 198);
  CHECK(spread.at(1)->count() == 200);
}

}  // namespace greenroom
