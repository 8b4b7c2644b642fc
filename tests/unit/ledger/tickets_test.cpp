#include "core/ledger/transitions/transitions.hpp"
#include "ledger_fixture.hpp"

namespace greenroom {

TEST_CASE_METHOD(ledger_fixture, "a repeated create is the same ticket, even after it has ended") {
  const auto ana = enqueue("ana");
  book.apply(cancel_ticket{"ana"});

  const outcome again = book.apply(creation("ana", {"ana"}));

  CHECK_FALSE(again.is_new);
  CHECK(std::get<ticket_serial>(again.subject) == ana);
  CHECK(state_of(ana) == ticket_state::cancelled);
  CHECK(book.apply(creation("ana", {"ben"})).refused == refusal::id_in_use);
}

TEST_CASE_METHOD(ledger_fixture, "a span that could overflow the clock is refused") {
  create_ticket asked = creation("ana", {"ana"});
  asked.*GENERATE(&create_ticket::timeout, &create_ticket::lease) =
      GENERATE(duration::max(), duration{-1});

  CHECK(book.apply(asked).refused == refusal::invalid_request);
  check_nothing_is_left();
}

TEST_CASE_METHOD(ledger_fixture, "a party with one busy player is refused whole") {
  const auto ana = enqueue("ana");

  const outcome party = book.apply(creation("party", {"ben", "ana"}));

  CHECK(party.refused == refusal::player_busy);
  CHECK(std::get<ticket_serial>(party.subject) == ana);
  CHECK_FALSE(book.view_player("ben").ticket);
}

TEST_CASE_METHOD(ledger_fixture, "a create that arrives after its cancel never waits") {
  CHECK(book.apply(cancel_ticket{"late"}).refused == refusal::unknown_ticket);
  CHECK(book.apply(cancel_ticket{"late"}).refused == refusal::unknown_ticket);

  CHECK(book.apply(creation("late", {"ana"})).refused == refusal::id_in_use);
  CHECK_FALSE(book.find_ticket("late"));
  pass(retention);
  check_nothing_is_left();
}

TEST_CASE_METHOD(ledger_fixture, "an ended ticket stays for the whole retention, and no longer") {
  enqueue("ana");
  pass(7s);
  book.apply(cancel_ticket{"ana"});

  pass(retention - 1ms);
  CHECK(book.view(book.find_ticket("ana").value()).waited == 7s);
  pass(1ms);
  check_nothing_is_left();
}

TEST_CASE_METHOD(ledger_fixture, "a queue's reason ends a ticket whose time is up") {
  const auto ana = enqueue("ana");
  pass(timeout);

  book.apply(drop_ticket{eu, book.assignment(eu).epoch, ana, {"timeout", "the rating window"}});

  CHECK(state_of(ana) == ticket_state::expired);
  CHECK(book.view(ana).reason->message == "the rating window");
}

TEST_CASE_METHOD(ledger_fixture, "a ticket that no queue drops expires all the same") {
  const auto ana = enqueue("ana");

  pass(timeout + timeout_grace);

  CHECK(book.view(ana).reason->code == "timeout");
}

TEST_CASE_METHOD(ledger_fixture, "a ticket that one queue cannot serve goes on in the other") {
  const auto ana = enqueue("ana");

  book.apply(drop_ticket{eu, book.assignment(eu).epoch, ana, {"rules_changed", ""}});

  CHECK(book.apply(claim_of({ana}, eu)).refused == refusal::ticket_taken);
  CHECK_FALSE(book.apply(claim_of({ana}, us)).refused);
}

TEST_CASE_METHOD(ledger_fixture, "a create that makes no sense is refused") {
  create_ticket asked = creation("t", {"ana"});
  SECTION("a player twice") {
    asked = creation("t", {"ana", "ana"});
  }
  SECTION("no player") {
    asked = creation("t", {});
  }
  SECTION("an unknown queue") {
    asked.queues = {queue_id{9}};
  }

  CHECK(book.apply(asked).refused == refusal::invalid_request);
  check_nothing_is_left();
}

TEST_CASE_METHOD(ledger_fixture, "a burst of deadlines is spread over batches") {
  for (std::size_t i = 0; i <= ledger::deadlines_per_batch; ++i) enqueue(std::to_string(i));

  pass(timeout + timeout_grace);
  CHECK(book.view_cluster().queues.front().waiting == 1);
  pass(0s);
  CHECK(book.view_cluster().queues.front().waiting == 0);
}

TEST_CASE_METHOD(ledger_fixture, "a lease ends a ticket that nobody reads, and a read renews it") {
  const auto ana = enqueue("ana", 15s);
  pass(14s);
  book.apply(renew_lease{ana, false}, incarnation{1});

  pass(14s);
  CHECK(state_of(ana) == ticket_state::waiting);
  pass(1s);
  CHECK(book.view(ana).reason->code == "lease_expired");
  CHECK(book.apply(claim_of({ana})).refused == refusal::ticket_taken);
}

TEST_CASE_METHOD(ledger_fixture, "a kept lease stands, and starts anew when its keeper retires") {
  change_members({admit_node{node(2)}});
  const auto ana = enqueue("ana", 15s);
  book.apply(renew_lease{ana, true}, incarnation{2});
  book.apply(renew_lease{ana, false}, incarnation{1});
  pass(1min);

  change_members({retire_node{node_token{2}}});

  pass(14s);
  CHECK(state_of(ana) == ticket_state::waiting);
  pass(1s);
  CHECK(state_of(ana) == ticket_state::expired);
}

}  // namespace greenroom
