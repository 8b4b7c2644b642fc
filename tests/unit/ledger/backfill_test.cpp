#include "match_fixture.hpp"

namespace greenroom {
namespace {

/// Ana and Ben play in a match with one team of three.
struct match_with_room : match_fixture {
  match_id match{};

  match_with_room() {
    change_mode([](mode_rules& mode) {
      mode.teams = {{.name = "1", .max = 3}};
      mode.backfill = true;
    });
    claim_tickets asked = claim_of({enqueue("ana")});
    asked.proposed.players.teams[0] = {
        "1", 1, {asked.proposed.players.teams[0].seats[0], {enqueue("ben")}}};
    book.apply(asked);
    book.apply(commit_match{match = asked.match});
  }

  [[nodiscard]] std::uint32_t roster_version() const {
    return book.snapshot().backfills.at(match).roster_version;
  }

  claim_tickets filling(const std::vector<ticket_serial>& tickets) {
    claim_tickets asked = claim_of({});
    asked.proposed.players.teams.emplace_back();
    for (const ticket_serial ticket : tickets)
      asked.proposed.players.teams[0].seats.push_back({ticket});
    asked.proposed.backfill = {match, roster_version()};
    return asked;
  }

  outcome fill(const claim_tickets& asked) {
    const outcome claimed = book.apply(asked);
    book.apply(commit_match{asked.match});
    return claimed;
  }
};

}  // namespace

TEST_CASE_METHOD(match_with_room, "a newcomer takes a bot's seat, and never one too many") {
  const ticket_serial cal = enqueue("cal");
  const ticket_serial dee = enqueue("dee");
  CHECK(fill(filling({cal, dee})).refused == refusal::invalid_request);
  const claim_tickets first = filling({cal});
  const claim_tickets second = filling({dee});

  CHECK_FALSE(fill(first).refused);
  CHECK(fill(second).refused == refusal::stale_match);

  CHECK(players_in(match) == names{"ana", "ben", "cal"});
  CHECK(book.view(match)->players->teams[0].bots == 0);
  CHECK(book.view(cal).match->id == match);
  CHECK(state_of(dee) == ticket_state::waiting);
  CHECK(book.matches_with_room(eu).empty());
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(match_with_room,
                 "a leave frees one stay's seat once, and the leaver can come back") {
  const auto again = std::get<ticket_serial>(book.apply(creation("again", {"ana"})).subject);
  CHECK(fill(filling({again})).refused == refusal::invalid_request);
  CHECK(book.apply(leave_match{match, "ana", "ben"}).refused == refusal::not_in_match);

  book.apply(leave_match{match, "ana", "ana"});
  CHECK(players_in(match) == names{"ben"});
  CHECK_FALSE(fill(filling({again})).refused);
  CHECK_FALSE(book.apply(leave_match{match, "ana", "ana"}).refused);

  CHECK(players_in(match) == names{"ben", "ana"});
  CHECK(events_of(event_kind::player_left).size() == 1);
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(match_with_room, "nobody is seated after backfill is closed, at whatever step") {
  use_ready_check();
  const ticket_serial cal = enqueue("cal");
  pass(3s);
  const claim_tickets asked = filling({cal});
  const bool is_claimed_first = GENERATE(false, true);
  const bool by_result = GENERATE(false, true);
  if (is_claimed_first) {
    book.apply(asked);
    CHECK(book.view(cal).match->id == match);
    CHECK(book.view(cal).match->state == match_state::forming);
  }

  book.apply(by_result ? command{report_result{match, {.is_void = true}}}
                       : set_backfill{match, false});
  if (!is_claimed_first) CHECK(book.apply(asked).refused == refusal::stale_match);
  CHECK(answer("cal", match).refused == refusal::stale_match);

  CHECK(players_in(match) == names{"ana", "ben"});
  CHECK(state_of(cal) == ticket_state::waiting);
  CHECK(book.view(cal).waited == 3s);
  CHECK_FALSE(cooldown_of("cal"));
}

TEST_CASE_METHOD(
    match_with_room,
    "a match that nobody closes ends by itself, long after its tickets' ids are free") {
  pass(retention);
  CHECK_FALSE(book.find_ticket("ana"));
  CHECK(book.apply(creation("ana", {"zoe"})).is_new);
  CHECK(book.view_player("ana").last_match->id == match);
  CHECK_FALSE(book.apply(leave_match{match, "ana", "ana"}).refused);

  pass(2h - retention);
  CHECK(book.view(match)->ending->timed_out);
  CHECK(book.apply(report_result{match, {{1}}}).refused == refusal::match_closed);
  CHECK(book.apply(set_backfill{match, true}).refused == refusal::match_closed);
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(match_with_room,
                 "a snapshot holds checks, backfills, cooldowns, ratings and events") {
  change_mode([](mode_rules& mode) { mode.ratings = rating_system::openskill; });
  use_ready_check();
  use_allocator();
  book.apply(import_ratings{"duel", {{"zoe", {1800}}}});
  book.apply(leave_match{match, "ben", "ben"});
  book.apply(filling({enqueue("cal")}));
  answer("dee", claim({enqueue("dee")}), false);
  answer("eve", claim({enqueue("eve")}));

  ledger copy{decode_snapshot(encode_snapshot(book.snapshot()))};
  CHECK(copy.view_cluster().counts == book.view_cluster().counts);
  CHECK(copy.view_player("zoe").ratings.size() == 1);
  CHECK(copy.view_player("dee").cooldown == cooldown_of("dee"));
  for (ledger* each : {&book, &copy}) each->apply(answer_check{"cal", "cal", match, true});
  while (book.next_deadline() != never) {
    REQUIRE(copy.next_deadline() == book.next_deadline());
    copy.advance(copy.next_deadline());
    book.advance(book.next_deadline());
    REQUIRE(encode_snapshot(copy.snapshot()) == encode_snapshot(book.snapshot()));
  }
}

}  // namespace greenroom
