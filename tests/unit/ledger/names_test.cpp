#include "match_fixture.hpp"

namespace greenroom {

TEST_CASE_METHOD(match_fixture, "an id that a later ticket took stays lost after a snapshot") {
  change_mode([](mode_rules& mode) { mode.match_timeout = 1h; });
  play({enqueue("ana"), enqueue("ben")});
  pass(retention);
  enqueue("ana");
  book.apply(cancel_ticket{"ana"});
  pass(retention);

  ledger restored{decode_snapshot(encode_snapshot(book.state()))};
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

TEST_CASE_METHOD(match_fixture, "a server is reported unused unless it may be the one in play") {
  use_allocator();
  const match_id match = claim({enqueue("ana"), enqueue("ben")});
  const game_server first{.host = "192.0.2.1"};
  const auto reports = [&] { return events_of(event_kind::server_unused).size(); };

  SECTION("a second server without an id is not the first") {
    book.apply(commit_match{match, first});
    book.apply(commit_match{match, first});
    CHECK(reports() == 0);
    book.apply(commit_match{match, game_server{.host = "192.0.2.2"}});
    CHECK(reports() == 1);
  }
  SECTION("a call whose reply was lost may have taken another") {
    book.apply(commit_match{.match = match, .server = first, .may_have_another = true});
    CHECK(reports() == 1);
  }
  SECTION("a node that has lost the queue cannot know that there is none") {
    const incarnation owner = book.nodes().queue(book.state().matches.at(match).queue).owner;
    const bool has_lost_it = GENERATE(false, true);
    book.apply(release_claim{match}, has_lost_it ? incarnation{number_of(owner) + 1} : owner);
    CHECK(reports() == (has_lost_it ? 1 : 0));
  }
  SECTION("a commit that is sent again may be of a match that is forgotten") {
    book.apply(commit_match{match, first});
    run_to_rest();
    book.apply(commit_match{.match = match, .server = first, .is_resent = true});
    CHECK(reports() == 0);
  }
}

}  // namespace greenroom
