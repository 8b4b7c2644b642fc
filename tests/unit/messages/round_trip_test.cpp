#include <set>

#include <catch2/catch.hpp>

#include "messages/codec.hpp"
#include "messages/commands.hpp"
#include "messages/feed_cursor.hpp"
#include "messages/link_frames.hpp"

namespace greenroom {
namespace {

ticket_request full_request() {
  return {.id = "t1",
          .mode = "ranked",
          .region = "eu",
          .players = {{.id = "ana",
                       .rating = 1500.5,
                       .ratings = {{"ranked:tank", 1610}},
                       .roles = {"tank"},
                       .latency = {{"eu", 30}},
                       .blocks = {"eve"},
                       .idols = {"subaru"},
                       .data = encode(7)},
                      {.id = "ben", .attributes = {{"likes", number_map{{{"ice", 3}}}}}}},
          .attributes = {{"build", "1.4"},
                         {"power", 3.0},
                         {"crossplay", true},
                         {"maps", std::vector<scalar>{"ice", 2.0}}},
          .also = {"casual"},
          .fill = false,
          .lease = 15s,
          .is_private = true,
          .code = "K7M2QX",
          .party = "p1",
          .backfill = false};
}

/// Every sample comes back equal, and no alternative lacks a sample.
template <class Variant>
void check_round_trips(const std::vector<Variant>& samples) {
  std::set<std::size_t> covered;
  for (const Variant& sample : samples) {
    CAPTURE(sample.index());
    CHECK((decode<Variant>(encode(sample)) == sample));
    covered.insert(sample.index());
  }
  CHECK(covered.size() == std::variant_size_v<Variant>);
}

}  // namespace

TEST_CASE("a packed ticket gives back its request, and its ids without the rest") {
  const ticket_body body{full_request()};

  CHECK((body.unpack() == full_request()));
  CHECK(body.id() == "t1");
  CHECK(body.names().ticket == "t1");
  CHECK(body.names().players == decltype(ticket_body::ids::players){"ana", "ben"});
  CHECK(body.player_id(1) == "ben");
}

TEST_CASE("every command survives its msgpack form") {
  const lineup players{"eu",
                       {{"build", "1.4"}},
                       {{"1", 2, {{ticket_serial{4}, 1, 9.5, "a", "b", 30}}}},
                       {{ticket_serial{5}}},
                       shared_bytes{encode("aria")}};
  const std::vector<std::string> list{"a"};
  const shared_bytes data{encode(7)};
  const attribute_map given{{"level", 5.0}};
  const mode_rules mode{.ready_check = 15s,
                        .allocators = {{"eu", {.url = "u", .selector = {{"a", "b"}}}}},
                        .backfill = true,
                        .ratings = rating_system::elo,
                        .match_timeout = 1h};
  check_round_trips<command>({
      pass_time{},
      load_rules{{.retention = 1s, .modes = {{"duel", {}}}}, true, "seed", 77},
      apply_rules{{.modes = {{"duel", mode}}, .max_waiting = 7}, 3},
      create_ticket{ticket_body{full_request()},
                    3,
                    {queue_id{2}},
                    5min,
                    15s,
                    private_entry{"K7M2QX", 7},
                    party_origin{party_serial{2}, 3, "ana"}},
      cancel_ticket{"t1", "ana", "operator"},
      renew_lease{ticket_serial{4}, true},
      drop_ticket{queue_id{2}, queue_epoch{3}, ticket_serial{4}, {"timeout", "Nobody came."}},
      claim_tickets{
          match_id{9},
          {queue_id{2}, queue_epoch{3}, players, hall_id{5}, backfill_target{match_id{8}, 2}},
          10s},
      commit_match{match_id{9}, game_server{"gs", "host", {{"game", 7777}}, encode(1)},
                   queue_id{2}},
      release_claim{match_id{9}, true, queue_id{2}, queue_epoch{3}},
      answer_check{"t1", "ana", match_id{9}, true},
      leave_match{match_id{9}, "ana", "t1", true},
      set_backfill{match_id{9}, true},
      report_result{match_id{9}, {{2, 1}, {"ana"}, true}, "backend"},
      import_ratings{"duel", {{"ana", {1500.5, 80, 0.06, 12}}}},
      seat_tickets{
          queue_id{2}, queue_epoch{3}, hall_id{5}, {{ticket_serial{4}, hall_id{6}, {"mao"}, 2}}},
      start_round{hall_id{5}, "ana", 2},
      remove_member{hall_id{5}, "ana", "ben", 6, true},
      report_journal{{5, 9}, true},
      renew_presence{"ana", true},
      change_hall_member{hall_id{5}, "ana", list, "red", false, data},
      change_hall{hall_id{5}, "ana", data, "ben", true},
      rule_on_request{queue_id{2},
                      queue_epoch{3},
                      hall_request_id{4},
                      5,
                      {hall_objection{refusal::not_ready, "No.", {{"a", "b"}}},
                       {{"mao", "red", list}},
                       given,
                       list,
                       players}},
      enter_party{"p1", "K7M2QX", 7, member_profile::of(full_request().players[0], list), data, 30s,
                  true},
      change_party_member{"p1",
                          "ana",
                          list,
                          {{{"eu", 9}}},
                          list,
                          list,
                          given,
                          data,
                          true,
                          {1500, {{"duel", 3}}, given},
                          true},
      hand_over_party{"p1", "ana", "ben"},
      remove_from_party{"p1", "ana", "ben", 6, true},
      renew_server{match_id{9}, true},
      set_queue_state{"duel", "eu", queue_state::paused, "Soon.", "operator"},
      set_ban{"eve", ban_terms{1h, list, "aimbot"}, "backend"},
      set_cooldown{"eve", 1min, "backend"},
      erase_player{"eve", "backend"},
      report_history{history_state::down, "It hangs.", 1min, 2, 3, event_id{4}},
      void_old_match{match_id{9}, "duel", {{"ana", 1500, 1516, skill{1500, 1, 2, 3}}}, "backend"},
      report_purge{9},
  });
}

TEST_CASE("every link frame survives its msgpack form") {
  const node_info node{node_token{7}, "a", "127.0.0.1:1", true};
  const submission sent{incarnation{2}, 5, shared_bytes{encode(command{cancel_ticket{"t1"}})}};
  const ledger_mark mark{11, cluster_time{3s}, 99};
  const explanation why{"duel", "eu", 3, {{"window", 3}}, 50, 2s, 4s, "Too far apart.", true};
  check_round_trips<link_frame>({
      hello{node},
      turned_away{turned_away::cause::name_in_use},
      sent,
      mark,
      batch{12,
            cluster_time{4s},
            node.token,
            mark,
            {admit_node{node}, retire_node{node.token}, take_over{node, 4}},
            {sent},
            true},
      relayed{node.token, queue_question{node_token{8}, 1, queue_id{2}, ticket_serial{3}, 4}},
      relayed{node.token, queue_answer{1, why}},
  });
}

TEST_CASE("a record from before a field was added reads with that field's default") {
  const auto older = decode<node_info>(encode(std::tuple{7, "a"}));

  CHECK((older == node_info{.token = node_token{7}, .name = "a", .newest_format = 1}));
}

TEST_CASE("bytes that are cut short, mistyped or overstated are an error") {
  const std::string whole = encode(command{cancel_ticket{"t1"}});
  const std::string bad = GENERATE_COPY(whole.substr(0, whole.size() - 1), encode("text"),
                                        encode(std::tuple{200, 1}), "\xdd\xff\xff\xff\xff", "");

  CHECK_THROWS_AS(decode<command>(bad), decode_error);
}

TEST_CASE("a match id has one spelling") {
  const auto id = mint<match_id>(incarnation{3}, 1042);

  CHECK(to_string(id) == "m3-1042");
  CHECK(parse_match_id("m3-1042") == id);
  CHECK_FALSE(parse_match_id(GENERATE("", "m", "-", "m3", "h3-1042", "m03-1042", "m3-+1042")));
}

TEST_CASE("a cursor names its term, except one of format 1") {
  const feed_cursor cursor{event_id{42}, 0x1e5};

  CHECK(to_string(cursor) == "42-00000000000001e5");
  CHECK((parse_feed_cursor(to_string(cursor)) == cursor));
  CHECK((parse_feed_cursor("42") == feed_cursor{event_id{42}}));
  CHECK_FALSE(parse_feed_cursor(GENERATE("", "-", "-1", "4.2", "42-xyz", "42-1-1")));
}

TEST_CASE("a run of ids starts clear of format 1's ids and of the end, whatever is drawn") {
  const auto start =
      id_run_start<match_id>(GENERATE(as<std::uint64_t>{}, 0, 1, UINT64_MAX / 2, UINT64_MAX));

  CHECK(start > mint<match_id>(incarnation{1'000'000}, 0));
  CHECK(UINT64_MAX - number_of(start) > 1'000'000'000'000'000);
  CHECK(parse_match_id(to_string(start)) == start);
}

}  // namespace greenroom
