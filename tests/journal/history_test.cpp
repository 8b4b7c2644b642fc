// History's tables, on SQLite and on PostgreSQL.

#include <regex>

#include "core/ledger/restore.hpp"
#include "history_fixture.hpp"
#include "messages/codec.hpp"
#include "tests/support/places.hpp"

namespace greenroom {

TEST_CASE_METHOD(history_fixture, "history shows the feed and a match exactly as the ledger did") {
  const feed_cursor start = position.written;
  const std::string odd = std::string{"'\"\\{},@$1 é"} + '\0';
  use_allocator();
  create_ticket rich = creation(odd, {odd});
  rich.body = ticket_body{{.id = odd,
                           .mode = "duel",
                           .players = {{.id = odd, .rating = 1510.5, .data = encode(odd)}},
                           .attributes = {{"maps", std::vector<scalar>{odd, 2.0}}}}};
  const ticket_serial first = std::get<ticket_serial>(book.apply(rich).subject);
  catch_up();
  const match_id match = claim({first, enqueue("ben")});
  book.apply(commit_match{match, game_server{"s1", "10.0.0.1", {{"game", 7777}}, encode(odd)}});
  catch_up();
  book.apply(leave_match{match, "ben", "ben"});
  book.apply(report_result{match, {.ranks = {1, 2}, .leavers = {"ben"}, .data = encode(odd)}});
  enqueue("cat");
  book.apply(set_ban{"cat", ban_terms{1h, {"duel"}, "'; --"}, "operator:kim"});
  book.apply(set_queue_state{"duel", "us", queue_state::paused, "Soon.", "operator:kim"});
  book.apply(commit_match{match_id{77}, game_server{"s2"}, eu});
  catch_up();

  const nlohmann::json live = shown(*book.view_feed(start.after, 1000));
  CHECK(live["events"][0]["at"] == "2026-12-31T13:00:00.123Z");
  CHECK(ask(api::read_events{start}) == live);
  const nlohmann::json first_page = ask(api::read_events{.after = start, .limit = 3});
  CHECK(ask(api::read_events{parse_feed_cursor(
            first_page.at("next").get<std::string>())})["events"][0] == live["events"][3]);
  CHECK(ask(match) == shown(*book.view(match)));
  CHECK(ask(match_id{5})["error"] == "unknown_match");
  CHECK(ask(api::read_history{odd})["matches"] ==
        nlohmann::json::array({shown(*book.view(match))}));
  CHECK(ask(api::read_events{feed_cursor{event_id{2}, 99}})["error"] == "cursor_expired");
  CHECK(count("acts WHERE done_by = 'operator:kim'") == 2);
  CHECK(count("seats WHERE outcome = 'left' AND has_left") == 1);
}

TEST_CASE_METHOD(history_fixture, "of two writers at one position, only the first writes") {
  duel("ana", "ben");
  const history_page page = book.page_for_history({});
  const history_position reached = connect()->write(position, page);
  CHECK_THROWS_WITH(store->write(position, page), Catch::Contains("another node"));
  CHECK(store->position() == reached);
  CHECK(count("events") == page.events.size());
}

TEST_CASE_METHOD(history_fixture, "a player's past comes in pages, newest first, from a date on") {
  for (int day = 0; day < 5; ++day) {
    set_date(first_date + std::chrono::days{day});
    duel("ana", "ben");
    duel("cat", "dan");
  }
  book.apply(set_cooldown{"ana", 1min, "operator:kim"});
  CHECK(ask(api::read_history{"ana"})["behind"] == true);
  catch_up();

  const nlohmann::json page = ask(api::read_history{.player = "ana", .limit = 3});
  CHECK(page["tickets"][0]["id"] == "t17");
  CHECK(page["tickets"][0]["match_id"] == page["matches"][0]["id"]);
  CHECK(page["matches"].size() == 3);
  CHECK(page["events"][0]["by"] == "operator:kim");
  const nlohmann::json rest = ask(
      api::read_history{.player = "ana", .before = std::stoull(page["next"].get<std::string>())});
  CHECK(rest["tickets"].size() == 2);
  CHECK(rest["tickets"][1]["id"] == "t1");
  CHECK(rest["next"].is_null());
  CHECK(ask(api::read_history{"ana", first_date + std::chrono::days{3}})["tickets"].size() == 2);
}

TEST_CASE_METHOD(history_fixture,
                 "the first late result for an old match is recorded, and moves no rating") {
  const match_id match = duel("ana", "ben", {});
  pass(2h);
  catch_up();
  run_to_rest();
  CHECK(ask(match)["result"] == nlohmann::json{{"timed_out", true}});

  CHECK(ask(report_result{match, {{1}}})["error"] == "wrong_rank_count");
  CHECK(ask(report_result{match, {{1, 2}, {"eve"}}})["error"] == "not_in_match");
  const nlohmann::json recorded = ask(report_result{match, {{2, 1}}});
  CHECK(recorded["result"] ==
        nlohmann::json{{"late", true}, {"ranks", {2, 1}}, {"leavers", nlohmann::json::array()}});
  CHECK(ask(report_result{match, {{2, 1}}}) == recorded);
  CHECK(ask(match) == recorded);
  CHECK(ask(report_result{match, {{1, 2}}})["error"] == "result_conflict");
  CHECK(count("seats WHERE player_id = 'ben' AND outcome = 'win'") == 1);
  CHECK(count("results WHERE late AND outcome = 'ranked'") == 1);
  CHECK(count("rating_changes") == 0);
}

TEST_CASE_METHOD(history_fixture, "a late result does not bring an erased player's id back") {
  const std::string eve = "eve@example.com";
  const match_id match = duel(eve, "ana", {});
  const auto erase_eve = [&] {
    book.apply(erase_player{eve, "backend"});
    catch_up();
    store->erase(book.erasures_after({}, 1).at(0));
    book.apply(report_history{.erased = book.last_event()});
  };
  const bool is_erased_first = GENERATE(true, false);
  if (is_erased_first) erase_eve();
  pass(2h);
  catch_up();
  run_to_rest();
  if (!is_erased_first) erase_eve();

  CHECK(ask(report_result{match, {{1, 2}, {"fay"}}})["error"] == "not_in_match");
  const report_result late{
      match,
      {.ranks = {1, 2}, .leavers = {eve}, .data = encode(std::map<std::string, int>{{eve, 3}})}};
  const nlohmann::json recorded = ask(late);
  CHECK(recorded["result"]["leavers"] == nlohmann::json::array({"erased-1-0"}));
  CHECK(ask(late) == recorded);
  CHECK(count("seats WHERE player_id = 'erased-1-0' AND outcome = 'left'") == 1);
  CHECK(dump().find(eve) == std::string::npos);
  CHECK(dump().find(encode(id_checksum_in(match, eve))) == std::string::npos);
}

TEST_CASE_METHOD(history_fixture,
                 "late results count towards history's size until they are dropped") {
  const match_id match = duel("ana", "ben", {});
  pass(2h);
  catch_up();
  run_to_rest();
  const std::string data = encode(std::string(60'000, 'x'));
  CHECK(ask(report_result{match, {.ranks = {1, 2}, .data = data}})["state"] == "closed");
  duel("cat", "dan");
  catch_up();
  CHECK(store->prune({}, UINT64_MAX).bytes_left > 2 * data.size());
  CHECK(store->prune({}, data.size()).bytes_left < data.size());
  CHECK(ask(match)["error"] == "unknown_match");
}

TEST_CASE_METHOD(history_fixture,
                 "an old match is voided in the ledger first, and there only once") {
  const match_id match = duel("ana", "ben");
  catch_up();
  run_to_rest();
  CHECK(ask(report_result{match, {.is_void = true}})["error"] == "result_conflict");

  history_question question{report_result{match, {.is_void = true}, "backend"}};
  for (int tries = 0; tries < 2; ++tries)
    CHECK_FALSE(book.apply(store->answer(question).first.value()).refused);
  CHECK(book.view_player("ana").ratings.at("duel").rating == 1500);
  CHECK(events_of(event_kind::match_voided).size() == 1);

  catch_up();
  question.is_voided_in_ledger = true;
  const nlohmann::json voided = shown(store->answer(question).view);
  CHECK(voided["result"]["void"] == true);
  CHECK(ask(report_result{match, {.is_void = true}, "backend"}) == voided);
  CHECK(count("seats WHERE outcome IS NOT NULL") == 0);
  CHECK(count("acts WHERE type = 'match_voided'") == 1);
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(history_fixture, "a reader is told of a gap, and where to go on") {
  const feed_cursor start = position.written;
  duel("ana", "ben");
  catch_up();
  duel("cat", "dan");
  run_to_rest();
  duel("eve", "fay");
  catch_up();
  CHECK(position.lost_events == 6);
  CHECK(count("gaps WHERE lost_events = 6") == 1);

  const auto after = [&](const nlohmann::json& cursor) {
    return ask(api::read_events{parse_feed_cursor(cursor.get<std::string>())});
  };
  const nlohmann::json before_gap = ask(api::read_events{start});
  CHECK(before_gap["events"].size() == 6);
  const nlohmann::json refused = after(before_gap["next"]);
  CHECK_THAT(refused["message"], Catch::Contains("lacks the 6 events"));
  CHECK(after(refused["details"]["next"])["events"].size() == 6);
}

TEST_CASE_METHOD(
    history_fixture,
    "history is bounded by age and by size, and keeps a match for as long as any of its events") {
  const feed_cursor start = position.written;
  const match_id old = duel("ana", "ben");
  const match_id long_running = duel("cat", "dan", {});
  catch_up();
  set_date(first_date + 1h);
  book.apply(report_result{long_running, {{1, 2}}});
  catch_up();

  CHECK(store->prune(first_date, UINT64_MAX).bytes_left == position.bytes_ever);
  CHECK(store->prune(first_date + 1min, UINT64_MAX).bytes_left < position.bytes_ever);
  CHECK(ask(old)["error"] == "unknown_match");
  CHECK(ask(long_running) == shown(*book.view(long_running)));
  CHECK(count("rating_changes") == 2);
  const nlohmann::json refused = ask(api::read_events{start});
  CHECK(ask(api::read_events{
            parse_feed_cursor(refused["details"]["next"].get<std::string>())})["events"]
            .size() == 1);

  for (int more = 0; more < 100; ++more) {
    duel("ana", "ben");
    catch_up();
  }
  const std::uint64_t limit = position.bytes_ever / 2;
  CHECK(store->prune({}, limit).bytes_left <= limit);
  CHECK(count("matches") == Approx(50).margin(2));
  CHECK(store->prune(first_date + 2h, limit).bytes_left == 0);
  for (const sql_table* table : history_tables::all)
    CHECK(count(std::string{table->name}) == (table->name == "history" ? 1 : 0));
}

TEST_CASE_METHOD(history_fixture, "history's size is no more than its estimate") {
  for (int number = 0; number < 2000; ++number) {
    duel(fmt::format("{:036x}", number * 0x9e3779b1U),
         fmt::format("{:036x}", number * 0x85ebca6bU + 1));
    if (number % 100 == 0) catch_up();
  }
  catch_up();
  const bool is_sqlite = std::filesystem::exists(file());
  const std::uint64_t size =
      sql->select({is_sqlite
                       ? "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
                       : "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE "
                         "relkind = 'r' AND "
                         "relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = "
                         "'@events'::regclass)"})
          .at(0)
          .number(0);
  CHECK(size <= position.bytes_ever);
  CHECK(size > position.bytes_ever / 3);
}

TEST_CASE_METHOD(
    history_fixture,
    "nothing of an erased player stays in history, and the others' matches are whole") {
  const std::string eve = "eve@example.com";
  match_id match{};
  for (int game = 0; game < 70; ++game) {
    create_ticket asked = creation("", {eve});
    asked.body =
        ticket_body{{.id = eve + std::to_string(game),
                     .mode = "duel",
                     .players = {{.id = eve, .data = encode(std::string{"her address"})}}}};
    const ticket_serial hers = std::get<ticket_serial>(book.apply(asked).subject);
    asked.body = ticket_body{{.id = "ana" + std::to_string(game),
                              .mode = "duel",
                              .players = {{.id = "ana", .blocks = {eve}}}}};
    match = play({hers, std::get<ticket_serial>(book.apply(asked).subject)});
    book.apply(report_result{
        match, {.ranks = {1, 2}, .data = encode(std::map<std::string, int>{{eve, 3}})}});
  }
  book.apply(set_ban{eve, ban_terms{.reason = "her offence"}, "operator"});
  catch_up();
  run_to_rest();
  book.apply(erase_player{eve, "backend"});
  queue_with_new_id("fay");
  catch_up();
  for (int repeat = 0; repeat < 2; ++repeat) store->erase(book.erasures_after({}, 1).at(0));

  std::string left = dump();
  if (std::filesystem::exists(file()))
    left += contents_of(file()) + contents_of(file().string() + "-wal");
  for (const std::string& secret : names{eve, "her address", "her offence"}) {
    CAPTURE(secret);
    CHECK(left.find(secret) == std::string::npos);
  }
  CHECK(ask(api::read_history{eve})["tickets"].empty());
  CHECK(count("seats WHERE player_id = 'ana' AND outcome = 'loss'") == 70);
  CHECK(count("rating_changes") == 70);
  const nlohmann::json seen = ask(match);
  CHECK(seen["teams"][0]["players"][0]["id"] == "erased-139-0");
  CHECK(seen["result"]["data"] == nlohmann::json{{"erased-139-0", 3}});
}

TEST_CASE_METHOD(history_fixture,
                 "a restored cluster goes on with its history, and another cluster is refused it") {
  duel("ana", "ben");
  const ledger_state backup = book.snapshot();
  const match_id undone = duel("ana", "cat");
  catch_up();

  book = ledger{restored(backup, 42)};
  change_members({take_over{node(2), 43}});
  duel("ana", "dan");
  position = store->begin_run(position, book.outline_feed());
  catch_up();
  CHECK(count("events") == 18);
  CHECK(ask(api::read_history{"ana"})["matches"].size() == 3);
  CHECK(ask(undone)["teams"][1]["players"][0]["id"] == "cat");

  feed_outline other = book.outline_feed();
  other.cluster += 2;
  CHECK_THROWS_WITH(store->begin_run(position, other), Catch::Contains("another cluster's"));
}

TEST_CASE_METHOD(history_fixture,
                 "a reader who was behind at a restore misses nothing that it kept") {
  const feed_cursor start = position.written;
  const match_id kept = duel("ana", "ben");
  catch_up();
  run_to_rest();
  const ledger_state backup = book.snapshot();
  match_id undone{};
  for (std::uint64_t restores = 1; restores <= 2; ++restores) {
    undone = duel("ana", "cat");
    catch_up();
    book = ledger{restored(backup, 42 * restores)};
    change_members({take_over{node(2), 43 * restores}});
    position = store->begin_run(position, book.outline_feed());
  }
  duel("eve", "fay");
  catch_up();

  const nlohmann::json before = ask(api::read_events{start});
  const nlohmann::json after =
      ask(api::read_events{parse_feed_cursor(before.at("next").get<std::string>())});
  CHECK(before["events"].size() == 6);
  CHECK(after["events"].size() == 6);
  CHECK_THAT(before.dump() + after.dump(), Catch::Contains(R"("ben")") &&
                                               Catch::Contains(R"("fay")") &&
                                               !Catch::Contains(R"("cat")"));
  CHECK(store->answer({report_result{kept, {.is_void = true}, "backend"}}).first);
  CHECK_FALSE(store->answer({report_result{undone, {.is_void = true}, "backend"}}).first);
}

TEST_CASE_METHOD(history_fixture, "history of a later layout is refused by name") {
  sql->change({"UPDATE @history SET layout = 2"});
  const bool is_sqlite = std::filesystem::exists(file());
  if (is_sqlite) std::ignore = sql->select({"PRAGMA user_version = 2"});
  CHECK_THROWS_WITH(connect()->position(), Catch::Contains("layout 2, from a newer Greenroom"));
}

TEST_CASE_METHOD(history_fixture,
                 "the manual's queries give a leaderboard, a player's record and waits by hour") {
  duel("ana", "ben");
  duel("cat", "ana");
  set_date(first_date + 1h);
  duel("ana", "cat");
  book.apply(report_result{duel("ben", "ana"), {.is_void = true}, "backend"});
  catch_up();

  const std::string manual =
      contents_of(std::filesystem::path{source_folder()} / "docs/history.md");
  std::vector<std::vector<sql_row>> answers;
  for (std::size_t start = manual.find("```sql"); start != std::string::npos;
       start = manual.find("```sql", start + 1)) {
    const std::string query = manual.substr(start + 6, manual.find(';', start) - start - 6);
    answers.push_back(sql->select({std::regex_replace(query, std::regex{"(FROM|JOIN) "}, "$1 @")}));
  }
  REQUIRE(answers.size() == 3);
  CHECK(answers[0].size() == 3);
  CHECK(answers[0][0].text(0) == "ana");
  CHECK(answers[0][0].number(1) == 3);
  CHECK(answers[0][0].number(2) == 2);
  REQUIRE(answers[1].size() == 3);
  CHECK(answers[1][0].time(0) == first_date + 1h);
  CHECK(answers[1][1].text(2) == "loss");
  REQUIRE(answers[2].size() == 2);
  CHECK(answers[2][1].number(2) == 4);
}

}  // namespace greenroom
