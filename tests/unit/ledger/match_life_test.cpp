// What a match does to its players, from the ready check to the result and after.

#include "match_fixture.hpp"

namespace greenroom {
namespace {

/// Ana plays Ben, in a rated mode with backfill.
struct running_duel : match_fixture {
  match_id match{};
  int tickets = 0;

  explicit running_duel(const std::function<void(mode_rules&)>& more = [](mode_rules&) {}) {
    change_mode([&](mode_rules& mode) {
      mode.ratings = rating_system::glicko2;
      mode.backfill = true;
      more(mode);
    });
    const ticket_serial ana = enqueue("ana");
    match = play({ana, enqueue("ben")});
  }

  ticket_serial queue_again(const std::string& player) {
    return std::get<ticket_serial>(
        book.apply(creation("t" + std::to_string(++tickets), {player})).subject);
  }

  std::optional<refusal> seat_on(std::size_t team, ticket_serial ticket) {
    claim_tickets asked = claim_of({});
    asked.proposed.players.teams.resize(2);
    asked.proposed.players.teams[team].seats.push_back({ticket});
    asked.proposed.backfill = {match, book.snapshot().backfills.at(match).roster_version};
    const outcome claimed = book.apply(asked);
    book.apply(commit_match{asked.match});
    return claimed.refused;
  }

  void leave(const std::string& player) {
    REQUIRE_FALSE(book.apply(leave_match{match, player, player}).refused);
  }

  [[nodiscard]] skill skill_of(const std::string& player) const {
    return book.view_player(player).ratings.at("duel");
  }

  void set_date(duration date) {
    book.apply(batch{.position = book.mark().position + 1, .time = book.now(), .date = date});
  }
};

}  // namespace

TEST_CASE_METHOD(match_fixture,
                 "a game of 20 minutes on an allocated server can be rejoined and reported") {
  use_allocator();
  const match_id match = claim({enqueue("ana"), enqueue("ben")});
  CHECK(book.view(match)->can_last >= 2h);
  CHECK(book.view(match)->can_last < 2h + 10min);
  book.apply(commit_match{match, game_server{"gs-1", "192.0.2.7"}, eu});
  pass(20min);

  CHECK(book.apply(creation("later", {"ana"})).is_new);
  CHECK(book.view_player("ana").running_match->server->id == "gs-1");
  CHECK_FALSE(book.apply(report_result{match, {{1, 2}}}).refused);
  CHECK_FALSE(book.view_player("ana").running_match);
}

TEST_CASE("a mode can refuse those whose match is still open, until they leave it or it closes") {
  running_duel game{[](mode_rules& mode) { mode.one_match_at_a_time = true; }};
  CHECK(game.book.apply(game.creation("a", {"ana"})).refused == refusal::in_match);
  game.leave("ana");
  CHECK(game.book.apply(game.creation("a", {"ana"})).is_new);
  CHECK(game.book.apply(game.creation("b", {"cal", "ben"})).refused == refusal::in_match);
  game.book.apply(report_result{game.match, {{1, 2}}});
  CHECK(game.book.apply(game.creation("b", {"cal", "ben"})).is_new);
}

TEST_CASE_METHOD(running_duel, "a match is rated under the rules that it began with") {
  rulebook changed = book.rules()->book;
  changed.modes["duel"].ratings = rating_system::elo;
  if (GENERATE(false, true)) changed.modes = {{"other", {.regions = {"eu"}}}};
  REQUIRE_FALSE(book.apply(apply_rules{changed}).refused);

  book.apply(report_result{match, {{1, 2}}});
  CHECK(skill_of("ana").rating == Approx(1662.31).margin(0.01));
}

TEST_CASE_METHOD(running_duel,
                 "a leaver comes back to their own side only, and not at all once barred") {
  leave("ana");
  REQUIRE_FALSE(seat_on(0, enqueue("cal")));
  leave("ben");
  const ticket_serial ana = queue_again("ana");
  CHECK(seat_on(1, ana) == refusal::stale_match);

  const bool is_barred = GENERATE(false, true);
  book.apply(leave_match{match, "ben", "ben", is_barred});
  CHECK(seat_on(1, queue_again("ben")).has_value() == is_barred);
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(running_duel, "a latecomer loses nothing, and gains by their share of the match") {
  pass(9min);
  leave("ana");
  REQUIRE_FALSE(seat_on(0, enqueue("cal")));
  pass(1min);
  SECTION("a loss") {
    book.apply(report_result{match, {{2, 1}, {"ana"}}});
    CHECK(skill_of("cal").rating == 1500);
    CHECK(skill_of("ana").rating < 1400);
  }
  SECTION("a win") {
    book.apply(report_result{match, {{1, 2}}});
    CHECK(skill_of("cal").rating - 1500 == Approx((1500 - skill_of("ben").rating) / 10));
  }
  SECTION("unless they leave too") {
    book.apply(report_result{match, {{2, 1}, {"cal"}}});
    CHECK(skill_of("cal").rating < 1400);
  }
}

TEST_CASE_METHOD(running_duel, "a leaver gets a cooldown, once, and nobody else does") {
  for (int repeat = 0; repeat < 2; ++repeat) book.apply(report_result{match, {{2, 1}, {"ana"}}});
  CHECK(cooldown_of("ana") == 30s);
  CHECK_FALSE(cooldown_of("ben"));
  CHECK(book.apply(creation("again", {"ana"})).refused == refusal::on_cooldown);
}

TEST_CASE_METHOD(running_duel,
                 "a backend's void takes a result back once, and a server's does not") {
  book.apply(import_ratings{"duel", {{"ben", {1700, 80, 0.06, 9}}}});
  book.apply(report_result{match, {{1, 2}}});
  const double gain = skill_of("ana").rating - 1500;
  const ticket_serial ana = queue_again("ana");
  book.apply(report_result{play({ana, enqueue("cal")}), {{1, 2}}});
  const double after_both = skill_of("ana").rating;

  CHECK(book.apply(report_result{match, {.is_void = true}}).refused == refusal::result_conflict);
  for (int repeat = 0; repeat < 2; ++repeat) {
    CHECK_FALSE(book.apply(report_result{match, {.is_void = true}, "backend"}).refused);
  }
  CHECK((skill_of("ben") == skill{1700, 80, 0.06, 9}));
  CHECK(skill_of("ana").rating == Approx(after_both - gain));
  CHECK(skill_of("ana").games == 1);
  CHECK(events_of(event_kind::match_voided).size() == 1);
  CHECK(book.apply(report_result{match, {{1, 2}}}).refused == refusal::result_conflict);
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(running_duel, "a player who is back after a year is rated as less certain") {
  set_date(std::chrono::years{50});
  book.apply(import_ratings{"duel", {{"ana", {1500, 50, 0.06, 200}}}});
  set_date(std::chrono::years{51});
  book.apply(import_ratings{"duel", {{"ben", {1500, 50, 0.06, 200}}}});
  CHECK(skill_of("ana").deviation == Approx(90).margin(1));
  CHECK(skill_of("ben").deviation == 50);

  book.apply(report_result{match, {{1, 2}}});
  CHECK(skill_of("ana").rating - 1500 > 2 * (1500 - skill_of("ben").rating));
}

TEST_CASE("a match with hundreds of backfills forgets each leaver in their time") {
  running_duel game{[](mode_rules& mode) { mode.avoid_rematch = 1min; }};
  game.leave("ana");
  for (int guest = 0; guest < 300; ++guest) {
    const std::string name = "guest" + std::to_string(guest);
    REQUIRE_FALSE(game.seat_on(0, game.enqueue(name)));
    game.pass(1s);
    game.leave(name);
  }
  CHECK(game.book.snapshot().meetings.at(game.match).teams ==
        std::vector<match_fixture::names>{{}, {"ben"}});
  const auto met_ago = [&](const std::string& player) {
    return game.book.now() - game.book.view_waiting(game.queue_again(player)).met.at(0).at;
  };
  CHECK(met_ago("ana") == 300s);
  CHECK(met_ago("guest289") == 10s);
}

TEST_CASE_METHOD(match_fixture,
                 "to cancel while the server starts is to decline, unless an operator does it") {
  use_ready_check();
  use_allocator();
  const ticket_serial ana = enqueue("ana");
  const ticket_serial ben = enqueue("ben");
  const match_id match = claim({ana, ben});
  answer("ana", match);
  if (GENERATE(false, true)) answer("ben", match);

  const bool is_excused = GENERATE(false, true);
  book.apply(is_excused ? cancel_ticket{.id = "ana", .excused_by = "operator"}
                        : cancel_ticket{"ana", "ana"});
  CHECK(book.view(ana).reason->code == (is_excused ? "cancelled" : "declined"));
  CHECK(cooldown_of("ana").has_value() != is_excused);
  CHECK_FALSE(cooldown_of("ben"));
  CHECK(state_of(ben) == ticket_state::waiting);
}

}  // namespace greenroom
