#include "match_fixture.hpp"

namespace greenroom {
namespace {

game_server server_named(const std::string& id) {
  return {id, "192.0.2.7"};
}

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
    return book.state().backfills.at(match).roster_version;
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

struct rated_duels : match_fixture {
  int tickets = 0;

  rated_duels() {
    change_mode([](mode_rules& mode) { mode.ratings = rating_system::elo; });
  }

  match_id duel(const std::string& one, const std::string& other) {
    const auto ticket_for = [&](const std::string& player) {
      return std::get<ticket_serial>(
          book.apply(creation(std::to_string(++tickets), {player})).subject);
    };
    const ticket_serial first = ticket_for(one);
    return play({first, ticket_for(other)});
  }

  [[nodiscard]] skill skill_of(const std::string& player) const {
    return book.view_player(player).ratings.at("duel");
  }
};

}  // namespace

TEST_CASE_METHOD(match_fixture, "a match has one server, and any other is reported") {
  use_allocator();
  const ticket_serial ana = enqueue("ana");
  const match_id match = claim({ana, enqueue("ben")});
  CHECK(book.apply(commit_match{match}).refused == refusal::too_early);
  pass(90s);
  CHECK(state_of(ana) == ticket_state::reserved);

  book.apply(commit_match{match, server_named("gs-1"), eu});
  book.apply(commit_match{match, server_named("gs-1"), eu});
  book.apply(commit_match{match, server_named("gs-2"), eu});

  CHECK(book.view(ana).match->server->id == "gs-1");
  const auto unused = events_of(event_kind::server_unused);
  REQUIRE(unused.size() == 1);
  CHECK(unused[0].server->id == "gs-2");
}

TEST_CASE_METHOD(match_fixture,
                 "a server that comes after a cancel is reported, and not published") {
  use_allocator();
  const ticket_serial ben = enqueue("ben");
  const match_id match = claim({enqueue("ana"), ben}, us);
  book.apply(cancel_ticket{"ana"});

  CHECK(book.apply(commit_match{match, server_named("gs-1"), us}).refused ==
        refusal::unknown_match);
  CHECK(state_of(ben) == ticket_state::waiting);
  const event_view last = events_of(event_kind::server_unused).back();
  CHECK(last.about == match);
  CHECK(last.region == "us");
  CHECK(last.server->id == "gs-1");
}

TEST_CASE_METHOD(match_fixture,
                 "a match goes to a region that has servers, if its queue is there") {
  use_allocator();
  const std::vector tickets{enqueue("ana"), enqueue("ben")};
  const auto propose_eu_from_us = [&] {
    claim_tickets asked = claim_of(tickets, us);
    asked.proposed.players.region = "eu";
    book.apply(asked);
    std::string region = book.view(asked.match)->players->region;
    book.apply(release_claim{asked.match});
    return region;
  };

  CHECK(propose_eu_from_us() == "eu");
  CHECK(propose_eu_from_us() == "eu");
  CHECK(propose_eu_from_us() == "us");
}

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

TEST_CASE_METHOD(rated_duels, "a result counts once, and a wrong one is refused by name") {
  const match_id forming = claim({enqueue("cal"), enqueue("dee")});
  const match_id match = duel("ana", "ben");
  CHECK(book.apply(report_result{forming, {{1, 2}}}).refused == refusal::match_not_started);
  CHECK(book.apply(report_result{match_id{77}, {{1, 2}}}).refused == refusal::unknown_match);
  CHECK(book.apply(report_result{match, {{1, 2, 3}}}).refused == refusal::wrong_rank_count);
  CHECK(book.apply(report_result{match, {{1, 2}, {"eve"}}}).refused == refusal::not_in_match);

  CHECK_FALSE(book.apply(report_result{match, {{1, 2}}}).refused);
  const skill once = skill_of("ana");
  CHECK_FALSE(book.apply(report_result{match, {{1, 2}}}).refused);
  CHECK(book.apply(report_result{match, {{2, 1}}}).refused == refusal::result_conflict);
  CHECK(book.apply(report_result{match, {.is_void = true}}).refused == refusal::result_conflict);

  CHECK(once.rating > skill_of("ben").rating);
  CHECK((skill_of("ana") == once));
  CHECK(book.view(match)->ending->ratings.at(0).after == once.rating);
}

TEST_CASE_METHOD(rated_duels, "results that come together for one player lose no update") {
  const match_id first = duel("ana", "ben");
  const match_id second = duel("ana", "cal");
  std::string both = encode(command{report_result{second, {{1, 2}}}});
  encode_to(both, command{report_result{first, {{1, 2}}}});
  change_roster({}, {{incarnation{1}, 0, shared_bytes{both}}});

  CHECK(skill_of("ana").games == 2);
  CHECK(book.view(first)->ending->ratings.at(0).before ==
        book.view(second)->ending->ratings.at(0).after);
}

TEST_CASE_METHOD(rated_duels,
                 "a leaver loses whatever the team did, and a void match rates nobody") {
  book.apply(report_result{duel("cal", "dee"), {.is_void = true}});
  CHECK(book.view_player("cal").ratings.empty());

  const match_id match = duel("ana", "ben");
  book.apply(leave_match{match, "ana", "3"});
  book.apply(report_result{match, {{1, 2}, {"ana"}}});
  const rating_change change = book.view(match)->ending->ratings.at(0);
  CHECK(change.player == "ana");
  CHECK(change.after < change.before);
}

TEST_CASE_METHOD(rated_duels,
                 "imported ratings go to tickets that bring none, and come out in pages") {
  CHECK(book.apply(import_ratings{"other", {{"ana", {1800}}}}).refused == refusal::invalid_request);
  book.apply(import_ratings{"duel", {{"ana", {1800}}, {"ben", {1200}}, {"cal", {1300}}}});

  CHECK(book.waiting_event(enqueue("ana")).request().players[0].ratings.at("duel") == 1800);
  const ratings_view first = book.view_ratings("duel", {}, 2);
  const ratings_view rest = book.view_ratings("duel", rating_id{first.next.value()}, 2);
  CHECK(first.players.size() == 2);
  CHECK(rest.players.at(0).player == "cal");
  CHECK_FALSE(rest.next);
}

TEST_CASE_METHOD(match_fixture, "the feed can be resumed until its events pass their retention") {
  const ticket_serial ana = enqueue("ana");
  const feed_view first = book.view_feed({}, 10).value();
  pass(retention / 2);
  play({ana, enqueue("ben")});

  pass(retention / 2);
  CHECK_FALSE(book.view_feed({}, 10));
  const feed_view rest = book.view_feed(first.next, 10).value();
  names told;
  for (const event_view& event : rest.events) told.emplace_back(to_string(event.kind));
  CHECK(told == names{"ticket_created", "ticket_matched", "ticket_matched", "match_started"});
  CHECK(book.story_of(ana).size() == 1);

  pass(retention);
  CHECK_FALSE(book.view_feed(first.next, 10));
  CHECK(book.view_feed(rest.next, 10).value().events.empty());
  CHECK_FALSE(book.view_feed(event_id{99}, 10));
}

TEST_CASE_METHOD(match_fixture, "no event outlives its ticket when the retention is raised") {
  play({enqueue("ana"), enqueue("ben")});
  rulebook longer = book.rules()->book;
  longer.retention = 10 * retention;
  book.apply(apply_rules{longer});

  pass(retention);
  CHECK(book.view_feed(book.feed_start(), 10).value().events.empty());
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

  ledger copy{decode_snapshot(encode_snapshot(book.state()))};
  CHECK(copy.view_cluster().counts == book.view_cluster().counts);
  CHECK(copy.view_player("zoe").ratings.size() == 1);
  CHECK(copy.view_player("dee").cooldown == cooldown_of("dee"));
  for (ledger* each : {&book, &copy}) each->apply(answer_check{"cal", "cal", match, true});
  while (book.next_deadline() != never) {
    REQUIRE(copy.next_deadline() == book.next_deadline());
    copy.advance(copy.next_deadline());
    book.advance(book.next_deadline());
    REQUIRE(encode_snapshot(copy.state()) == encode_snapshot(book.state()));
  }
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
