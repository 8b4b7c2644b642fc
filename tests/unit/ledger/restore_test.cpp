#include "core/ledger/restore.hpp"
#include "match_fixture.hpp"

namespace greenroom {
namespace {

/// Ana and Ben play, with a seat to fill. Cal and Dee await a server, Eve and Fay are in a ready
/// check, and Gus waits.
struct backed_up_ledger : match_fixture {
  match_id running{};
  std::vector<ticket_serial> live;

  backed_up_ledger() {
    use_allocator();
    change_mode([](mode_rules& mode) {
      mode.ready_check = check_length;
      mode.backfill = true;
      mode.ratings = rating_system::elo;
    });
    book.apply(import_ratings{"duel", {{"ana", {1700}}}});
    running = accepted(claim({enqueue("ana"), enqueue("ben")}), "ana", "ben");
    REQUIRE_FALSE(book.apply(commit_match{running, game_server{"s"}}).refused);
    live = {enqueue("cal"), enqueue("dee"), enqueue("eve"), enqueue("fay"), enqueue("gus", 30s)};
    accepted(claim({live[0], live[1]}), "cal", "dee");
    claim({live[2], live[3]});
  }

  match_id accepted(match_id match, const std::string& one, const std::string& other) {
    answer(one, match);
    answer(other, match);
    return match;
  }
};

}  // namespace

TEST_CASE_METHOD(
    backed_up_ledger,
    "a restore ends every live ticket, blames nobody, and keeps what is being played") {
  const feed_cursor read_so_far = book.cursor_at(book.last_event());
  const create_ticket repeat = creation("gus", {"gus"}, 30s);

  book = ledger{restored(book.snapshot(), 7)};

  for (const ticket_serial ticket : live) CHECK(book.view(ticket).reason->code == "restored");
  CHECK((book.apply(repeat).subject == outcome::subject_id{live.back()}));
  CHECK(events_of(event_kind::cooldown_started).empty());
  CHECK(events_of(event_kind::server_unused).empty());
  CHECK(book.nodes().members().empty());
  CHECK((book.cursor_at(read_so_far.after) == read_so_far));
  CHECK(events_of(event_kind::ticket_expired).at(0).term == 7);
  CHECK(book.view(running)->backfill == false);
  CHECK_FALSE(book.apply(report_result{running, {{1, 2}}}).refused);
  CHECK(book.view_player("ana").ratings.at("duel").rating > 1700);
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(backed_up_ledger, "a restore of rules and ratings keeps nothing else") {
  const rulebook before = book.rules()->book;

  book = ledger{restored(rules_and_ratings_of(book.snapshot()), 7)};

  CHECK((book.rules()->book == before));
  CHECK(book.view_player("ana").ratings.at("duel").rating == 1700);
  CHECK(book.cursor_at({}).term == 7);
  check_nothing_is_left();
}

}  // namespace greenroom
