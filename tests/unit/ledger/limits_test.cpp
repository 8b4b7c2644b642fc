#include "match_fixture.hpp"

namespace greenroom {

TEST_CASE_METHOD(match_fixture, "a queue takes max_waiting tickets, and more as they leave") {
  rulebook small = book.rules()->book;
  small.max_waiting = 2;
  book.apply(apply_rules{small});
  enqueue("ana");
  enqueue("ben");

  CHECK(book.apply(creation("cal", {"cal"})).refused == refusal::overloaded);
  book.apply(cancel_ticket{"ana"});
  CHECK(book.apply(creation("cal", {"cal"})).is_new);
}

TEST_CASE_METHOD(ledger_fixture,
                 "at the cap new tickets are refused, and none is forgotten early") {
  rulebook capped = rules({"eu"});
  capped.max_tickets = 1;
  book.apply(load_rules{capped, true});
  enqueue("ana");
  book.apply(cancel_ticket{"ana"});

  CHECK(book.apply(creation("ben", {"ben"})).refused == refusal::overloaded);
  CHECK(book.find_ticket("ana"));
}

TEST_CASE_METHOD(match_fixture,
                 "large tickets are refused at max_ticket_mib, until some are gone") {
  rulebook small = book.rules()->book;
  small.max_ticket_mib = 1;
  book.apply(apply_rules{small});
  const auto create_large = [this](int number) {
    const std::string id = std::to_string(number);
    create_ticket asked = creation(id, {id});
    asked.body = ticket_body{{.id = id, .players = {{.id = id, .data = std::string(16'000, 'x')}}}};
    return book.apply(asked);
  };
  int taken = 0;
  while (taken < 6600 && create_large(taken).is_new) ++taken;

  CHECK(taken == 66);
  CHECK(create_large(taken).refused == refusal::overloaded);
  run_to_rest();
  CHECK(create_large(taken).is_new);
}

TEST_CASE_METHOD(ledger_fixture,
                 "while the journal is full, only what would add to it is refused") {
  enqueue("ana");
  book.apply(report_journal{{40, 100}, true});

  CHECK(book.apply(creation("ben", {"ben"})).refused == refusal::overloaded);
  CHECK_FALSE(book.apply(creation("ana", {"ana"})).refused);
  CHECK_FALSE(book.apply(cancel_ticket{"ana"}).refused);
  book.apply(report_journal{{10, 100}, false});
  CHECK(book.apply(creation("ben", {"ben"})).is_new);
}

}  // namespace greenroom
