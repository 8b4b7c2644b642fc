#include "match_fixture.hpp"

namespace greenroom {

TEST_CASE_METHOD(ledger_fixture,
                 "a file replaces the rules only if allowed to, and if it changed") {
  CHECK_FALSE(book.apply(load_rules{rules({"asia"}), false}).is_new);
  CHECK_FALSE(book.apply(load_rules{rules({"eu", "us"}), true}).is_new);
  CHECK(book.rules()->version == 1);

  const create_ticket prepared = creation("ana", {"ana"});
  CHECK(book.apply(load_rules{rules({"asia"}), true}).is_new);
  CHECK(book.apply(prepared).refused == refusal::stale_rules);
}

TEST_CASE_METHOD(ledger_fixture, "new rules keep a ticket's age, or end it with a reason") {
  const auto ana = enqueue("ana");
  pass(9s);

  book.apply(load_rules{rules({"us", "asia"}), true});
  CHECK(state_of(ana) == ticket_state::waiting);
  CHECK(book.view(ana).waited == 9s);

  book.apply(load_rules{rules({"asia"}), true});
  CHECK(book.view(ana).reason->code == "rules_changed");
  pass(retention);
  check_nothing_is_left();
}

TEST_CASE_METHOD(match_fixture,
                 "rules are applied over the version that the operator saw, or not at all") {
  const std::uint32_t seen = book.rules()->version;
  const rulebook first = rules({"eu"});
  CHECK_FALSE(book.apply(apply_rules{first, seen}).refused);
  CHECK_FALSE(book.apply(apply_rules{first, seen}).refused);
  CHECK(book.apply(apply_rules{rules({"us"}), seen}).refused == refusal::rules_conflict);
  CHECK(book.rules()->version == seen + 1);
}

}  // namespace greenroom
