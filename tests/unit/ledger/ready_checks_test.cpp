#include "match_fixture.hpp"

namespace greenroom {
namespace {

struct open_check : match_fixture {
  ticket_serial ana{};
  ticket_serial ben{};
  match_id match{};

  open_check() {
    use_ready_check();
    ana = enqueue("ana");
    ben = enqueue("ben");
    pass(20s);
    match = claim({ana, ben});
  }
};

}  // namespace

TEST_CASE_METHOD(open_check, "a match begins when the last player accepts") {
  pass(4s);
  answer("ana", match);
  answer("ana", match);
  CHECK(book.apply(commit_match{match}).refused == refusal::too_early);

  const ticket_view waiting = book.view(ben);
  CHECK(waiting.state == ticket_state::accepting);
  CHECK(waiting.ready->expires_in == 11s);
  CHECK(waiting.ready->accepted == 1);
  CHECK(waiting.ready->needed == 2);

  answer("ben", match);
  CHECK(state_of(ana) == ticket_state::matched);
  CHECK_FALSE(answer("ben", match).refused);
  CHECK(answer("ben", match, false).refused == refusal::stale_match);
}

TEST_CASE_METHOD(open_check, "only the decliner is penalised, and the other keeps the old age") {
  pass(1s);
  const bool by_cancel = GENERATE(false, true);
  if (by_cancel) {
    book.apply(cancel_ticket{"ana"});
  } else {
    answer("ana", match, false);
  }

  CHECK(book.view(ana).reason->code == "declined");
  CHECK(cooldown_of("ana") == 30s);
  CHECK(book.apply(creation("again", {"ana"})).refused == refusal::on_cooldown);
  CHECK_FALSE(cooldown_of("ben"));
  CHECK(state_of(ben) == ticket_state::waiting);
  CHECK(book.view(ben).waited == 21s);

  CHECK_FALSE(answer("ana", match, false).refused);
  CHECK(cooldown_of("ana") == 30s);
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(match_fixture, "when one of a party keeps silent, only that player is penalised") {
  use_ready_check();
  const auto party = std::get<ticket_serial>(book.apply(creation("pair", {"ana", "ben"})).subject);
  const ticket_serial cal = enqueue("cal");
  claim_tickets asked = claim_of({party, cal});
  asked.proposed.players.teams[0].seats.push_back({party, 1});
  book.apply(asked);
  book.apply(answer_check{"pair", "ana", asked.match, true});
  answer("cal", asked.match);
  CHECK(book.apply(answer_check{"pair", "cal", asked.match, false}).refused == refusal::forbidden);

  pass(check_length);

  CHECK(state_of(party) == ticket_state::expired);
  CHECK(book.view(party).reason->code == "no_answer");
  CHECK(cooldown_of("ben"));
  CHECK_FALSE(cooldown_of("ana"));
  CHECK(state_of(cal) == ticket_state::waiting);
}

TEST_CASE_METHOD(open_check, "a late answer cannot touch the next match") {
  answer("ana", match, false);
  const match_id next = claim({ben, enqueue("cal")});

  CHECK(answer("ben", match, GENERATE(false, true)).refused == refusal::stale_match);
  CHECK(book.view(ben).match->id == next);
  CHECK(book.view(ben).ready->accepted == 0);
}

TEST_CASE_METHOD(open_check, "a check that spans a retirement or a stall penalises nobody") {
  batch trouble{.position = book.mark().position + 1, .time = book.now() + check_length};
  if (GENERATE(false, true)) {
    trouble.follows_stall = true;
  } else {
    trouble.member_changes = {retire_node{node_token{2}}};
  }
  book.apply(trouble);

  CHECK(state_of(ana) == ticket_state::waiting);
  CHECK(state_of(ben) == ticket_state::waiting);
  CHECK(book.view_cluster().counts.at("cooldowns") == 0);
}

TEST_CASE_METHOD(match_fixture, "a cooldown doubles up to its most, and is forgiven in time") {
  change_mode([](mode_rules& mode) {
    mode.ready_check = check_length;
    mode.cooldown = {.start = 10s, .max = 35s, .forget_after = 2min};
  });
  auto next_cooldown = [this, tickets = 0]() mutable {
    const std::string id = "t" + std::to_string(++tickets);
    claim({std::get<ticket_serial>(book.apply(creation(id, {"ana"})).subject)});
    book.apply(cancel_ticket{id});
    const duration length = cooldown_of("ana").value();
    pass(length);
    return length.count() / 1000;
  };

  CHECK(next_cooldown() == 10);
  CHECK(next_cooldown() == 20);
  CHECK(next_cooldown() == 35);
  CHECK(next_cooldown() == 35);
  pass(2min);
  CHECK(next_cooldown() == 10);
}

TEST_CASE_METHOD(open_check, "new rules release a claim that the old ones made") {
  change_mode([](mode_rules& mode) { mode.same = {{"build"}}; });

  CHECK(answer("ana", match).refused == refusal::stale_match);
  CHECK(book.view(ana).waited == 20s);
  CHECK_FALSE(cooldown_of("ana"));
}

TEST_CASE_METHOD(match_fixture, "letting a lease lapse in a check costs what silence does") {
  use_ready_check();
  const ticket_serial ana = enqueue("ana", 1s);
  const ticket_serial ben = enqueue("ben");
  const match_id match = claim({ana, ben});
  const bool accepts_first = GENERATE(false, true);
  if (accepts_first) answer("ana", match);
  pass(1s);

  CHECK(book.view(ana).reason->code == "lease_expired");
  CHECK(cooldown_of("ana").has_value() == !accepts_first);
  CHECK(state_of(ben) == ticket_state::waiting);
  CHECK_FALSE(cooldown_of("ben"));
}

TEST_CASE_METHOD(match_fixture, "a player who had gone before the offer is not penalised for it") {
  use_ready_check();
  const ticket_serial ana = enqueue("ana", 2s);
  pass(1s);
  claim({ana, enqueue("ben")});
  pass(1s);

  CHECK(book.view(ana).reason->code == "lease_expired");
  CHECK_FALSE(cooldown_of("ana"));
}

}  // namespace greenroom
