#include "match_fixture.hpp"

namespace greenroom {

TEST_CASE_METHOD(match_fixture, "an id that a later ticket took stays lost after a snapshot") {
  change_mode([](mode_rules& mode) { mode.match_timeout = 1h; });
  play({enqueue("ana"), enqueue("ben")});
  pass(retention);
  enqueue("ana");
  book.apply(cancel_ticket{"ana"});
  pass(retention);

  ledger restored{decode_snapshot(encode_snapshot(book.snapshot()))};
  rulebook longer = book.rules()->book;
  longer.retention = 1h;
  for (ledger* each : {&book, &restored}) {
    each->apply(apply_rules{longer});
    CHECK_FALSE(each->find_ticket("ana"));
    CHECK(each->find_ticket("ben"));
  }
}

TEST_CASE_METHOD(match_fixture, "a player's last match is the latest that is still kept") {
  change_mode([](mode_rules& mode) { mode.match_timeout = 1h; });
  std::vector<match_id> played;
  for (const std::string id : {"first", "second", "third"}) {
    played.push_back(play({std::get<ticket_serial>(book.apply(creation(id, {"ana"})).subject)}));
  }
  const auto forget_match = [&](match_id match) {
    book.apply(report_result{match, {.is_void = true}});
    pass(retention);
  };

  CHECK(book.view_player("ana").last_match->id == played[2]);
  forget_match(played[1]);
  CHECK(book.view_player("ana").last_match->id == played[2]);
  forget_match(played[2]);
  CHECK(book.view_player("ana").last_match->id == played[0]);
  forget_match(played[0]);
  CHECK_FALSE(book.view_player("ana").last_match);
  check_nothing_is_left();
}

TEST_CASE_METHOD(match_fixture, "players cannot bar an id that is kept for backends") {
  for (const char* player : {"eve", "mal"}) {
    CHECK(book.apply(cancel_ticket{"_next", player}).refused == refusal::unknown_ticket);
  }
  CHECK(book.apply(creation("_next", {"ana"})).is_new);
}

TEST_CASE_METHOD(match_fixture, "a player can neither cancel nor bar another's ticket") {
  const ticket_serial ana = enqueue("ana");
  CHECK(book.apply(cancel_ticket{"ana", "eve"}).refused == refusal::forbidden);
  CHECK(state_of(ana) == ticket_state::waiting);

  book.apply(cancel_ticket{"t1", "eve"});
  CHECK(book.apply(creation("t1", {"eve"})).refused == refusal::id_in_use);
  CHECK(book.apply(creation("t1", {"ben"})).is_new);
  pass(retention);
  CHECK(book.find_ticket("t1"));
}

}  // namespace greenroom
