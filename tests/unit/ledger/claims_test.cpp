#include <limits>

#include "ledger_fixture.hpp"

namespace greenroom {

TEST_CASE_METHOD(ledger_fixture, "a claim that overlaps an earlier one is refused whole") {
  const auto ana = enqueue("ana");
  const auto ben = enqueue("ben");
  const auto cal = enqueue("cal");
  claim({ana, ben}, eu);

  const outcome second = book.apply(claim_of({cal, ana}, us));

  CHECK(second.refused == refusal::ticket_taken);
  CHECK(std::get<ticket_serial>(second.subject) == ana);
  CHECK(state_of(cal) == ticket_state::waiting);
  CHECK(book.view(cal).version == 1);
}

TEST_CASE_METHOD(ledger_fixture, "a cancel at each step is final, or too late") {
  const auto ana = enqueue("ana");
  const auto ben = enqueue("ben");
  pass(4s);
  const claim_tickets claimed = claim_of({ana, ben});
  std::vector<command> steps{claimed, commit_match{claimed.match}};
  const auto steps_before = GENERATE(0, 1, 2);
  steps.insert(steps.begin() + steps_before, cancel_ticket{"ana"});

  std::vector<outcome> outcomes;
  outcomes.reserve(steps.size());
  for (const command& step : steps) outcomes.push_back(book.apply(step));

  if (steps_before == 2) {
    CHECK(outcomes[2].refused == refusal::too_late);
    CHECK(book.view(ana).match->id == claimed.match);
  } else {
    CHECK(state_of(ana) == ticket_state::cancelled);
    CHECK(state_of(ben) == ticket_state::waiting);
    CHECK(book.view(ben).waited == 4s);
    CHECK_FALSE(book.view(claimed.match));
  }
}

TEST_CASE_METHOD(ledger_fixture, "a released ticket waits again in every queue, as old as it was") {
  const auto ana = enqueue("ana");
  const cluster_time created = book.now();
  pass(20s);
  const match_id match = claim({ana, enqueue("ben")});
  std::ignore = book.take_changes();

  SECTION("by its coordinator") {
    book.apply(release_claim{match});
  }
  SECTION("by the deadline") {
    pass(hold);
  }

  std::vector<queue_id> told;
  for (const auto& [queue, event] : book.take_changes().events) {
    const auto& waiting = std::get<ticket_waiting>(event);
    if (waiting.serial == ana && waiting.since == created) told.push_back(queue);
  }
  CHECK(told == std::vector{eu, us});
}

TEST_CASE_METHOD(ledger_fixture, "an old match's commit and timer leave a new claim alone") {
  const auto ana = enqueue("ana");
  const match_id fell_through = claim({ana, enqueue("ben")});
  pass(hold - 1s);
  book.apply(release_claim{fell_through});
  const match_id next = claim({ana, enqueue("cal")});

  pass(2s);
  CHECK(book.apply(commit_match{fell_through}).refused == refusal::unknown_match);
  book.apply(release_claim{fell_through});

  CHECK(state_of(ana) == ticket_state::reserved);
  CHECK(book.view(ana).match->id == next);
}

TEST_CASE_METHOD(ledger_fixture, "a commit can be repeated, and cannot be undone") {
  const auto ana = enqueue("ana");
  const match_id match = play({ana, enqueue("ben")});

  CHECK_FALSE(book.apply(commit_match{match}).refused);
  CHECK(book.apply(release_claim{match}).refused == refusal::too_late);
  CHECK(book.view(ana).version == 3);
  CHECK(book.view_player("ana").last_match->id == match);
}

TEST_CASE_METHOD(ledger_fixture, "a claim must seat every player of its tickets once") {
  const auto party = std::get<ticket_serial>(book.apply(creation("p", {"ana", "ben"})).subject);
  const auto cal = enqueue("cal");

  CHECK(book.apply(claim_of({party, cal})).refused == refusal::invalid_request);
  CHECK(book.apply(claim_of({cal, cal})).refused == refusal::invalid_request);
  CHECK(book.apply(claim_of({})).refused == refusal::invalid_request);
}

TEST_CASE_METHOD(ledger_fixture, "a claim may have any rating that is finite, and no other") {
  using limits = std::numeric_limits<double>;
  claim_tickets asked = claim_of({enqueue("ana"), enqueue("ben")});
  const auto refusal_with = [&](double rating) {
    asked.proposed.players.teams.front().seats.front().rating = rating;
    return book.apply(asked).refused;
  };

  CHECK(refusal_with(limits::quiet_NaN()) == refusal::invalid_request);
  CHECK(refusal_with(limits::infinity()) == refusal::invalid_request);
  CHECK_FALSE(refusal_with(limits::lowest()));
}

TEST_CASE_METHOD(ledger_fixture, "a proposal from an earlier owner or earlier rules is refused") {
  const auto ana = enqueue("ana");
  const claim_tickets stale = claim_of({ana, enqueue("ben")});

  SECTION("owner") {
    change_members({take_over{node(2)}});
  }
  SECTION("rules") {
    book.apply(load_rules{rules({"eu", "us"}, 1min), true});
  }

  CHECK(book.apply(stale).refused == refusal::stale_epoch);
  CHECK(book.apply(drop_ticket{eu, stale.proposed.epoch, ana}).refused == refusal::stale_epoch);
}

TEST_CASE_METHOD(ledger_fixture, "who met whom outlasts the match, then goes too") {
  book.apply(load_rules{rules({"eu"}, 10min), true});
  const match_id match = play({enqueue("ana"), enqueue("ben")});
  pass(retention);

  const ticket_waiting again = book.view_waiting(enqueue("ben"));

  REQUIRE(again.met.size() == 1);
  CHECK(again.met[0].match == match);
  CHECK(again.met[0].team == 1);
  pass(10min);
  pass(retention);
  check_nothing_is_left();
}

}  // namespace greenroom
