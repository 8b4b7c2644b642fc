#include "node/codec/limits.hpp"
#include "node/views/replies.hpp"
#include "reading.hpp"
#include "tests/support/recording_gateway.hpp"

namespace greenroom {
namespace {

/// Checks on the way that both encodings say the same.
json shown(const client_view& view) {
  const packed_reply reply = reply_with(view);
  json body = json::parse(to_http(reply).body);
  CHECK(json::from_msgpack(reply.body) == body);
  return body;
}

TEST_CASE("a record takes any number of fields, and so does one inside it") {
  const int fields = GENERATE(15, 16, 17, 70'000);
  std::string packed;
  writer out{packed};
  record_writer outer{out};
  record_writer inner{outer.key("inner")};
  for (record_writer* each : {&inner, &outer}) {
    for (int field = 0; field < fields; ++field) each->add(std::to_string(field), field);
  }

  const auto read = nlohmann::json::from_msgpack(packed);
  CHECK(std::ssize(read) == fields + 1);
  CHECK(std::ssize(read.at("inner")) == fields);
  CHECK(read.at("inner").at("14") == 14);
}

TEST_CASE("a matched ticket shows its match, with each player's ticket and data") {
  const ticket_body party{
      ticket_request{.id = "t1", .players = {{.id = "ana", .data = "\x81\xa4skin\x07"}, {"ben"}}}};
  const ticket_body solo{ticket_request{.id = "t2", .players = {{.id = "\"cy\"\n"}}}};
  const ticket_serial first{1};
  const ticket_serial second{2};
  const auto players = std::make_shared<lineup>(
      lineup{.region = "eu",
             .attributes = {{"build", "1.4"}, {"maps", std::vector<scalar>{"ice"}}},
             .teams = {{"1", 0, {{first, 0, 1610, "tank", "subaru"}, {first, 1, 1500.5}}},
                       {"2", 1, {{second, 0}}}}});
  const auto match =
      std::make_shared<match_view>(match_view{.id = mint<match_id>(incarnation{3}, 9),
                                              .state = match_state::playing,
                                              .version = 2,
                                              .mode = "ranked",
                                              .players = players,
                                              .tickets = {{first, party}, {second, solo}}});

  CHECK(shown(ticket_view{.body = party,
                          .state = ticket_state::matched,
                          .version = 3,
                          .waited = 4200ms,
                          .match = match}) == R"({
    "id": "t1", "state": "matched", "version": 3, "waited": 4.2,
    "match": {"id": "m3-9", "state": "playing", "version": 2, "mode": "ranked", "region": "eu",
      "attributes": {"build": "1.4", "maps": ["ice"]},
      "teams": [
        {"name": "1", "bots": 0, "players": [
          {"id": "ana", "ticket_id": "t1", "rating": 1610, "role": "tank", "idol": "subaru",
           "data": {"skin": 7}},
          {"id": "ben", "ticket_id": "t1", "rating": 1500.5}]},
        {"name": "2", "bots": 1, "players": [{"id": "\"cy\"\n", "ticket_id": "t2"}]}]}})"_json);
}

TEST_CASE("only a private hall has a code, a master and a round") {
  hall_view hall{.id = mint<hall_id>(queue_epoch{4}, 1),
                 .version = 6,
                 .mode = "live",
                 .members = {{"ana", "subaru", {}, true, "1", shared_bytes{encode(7)}},
                             {"ben", "", member_state::playing, false, "1"}}};
  json expected = R"({"id": "h4-1", "version": 6, "mode": "live", "members": [
    {"id": "ana", "idol": "subaru", "state": "present", "ready": true, "team": "1", "data": 7},
    {"id": "ben", "state": "playing", "ready": false, "team": "1"}]})"_json;
  CHECK(shown(hall) == expected);

  hall.code = "K7M2QX";
  hall.master = "ana";
  hall.round = 1;
  expected.update(R"({"code": "K7M2QX", "master": "ana", "round": 1, "locked": false})"_json);
  CHECK(shown(hall) == expected);
}

TEST_CASE("a player's ticket and last match are whole objects or null") {
  CHECK(shown(player_view{.id = "ana"}) ==
        R"({"id": "ana", "ticket": null, "last_match": null, "party": null, "ratings": {},
          "cooldown": null, "running_match": null, "ban": null, "last_ticket": null})"_json);
  CHECK(shown(player_view{.id = "ana", .ticket = waiting_ticket("t1")})["ticket"] ==
        R"({"id": "t1", "state": "waiting", "version": 1, "waited": 0})"_json);
}

TEST_CASE("an explanation gives its durations in seconds, and leaves out what is not known") {
  const explanation queue{"duel", "eu", 3, {{"window", 3}}, 75, 2500ms, std::nullopt, "Too far."};
  CHECK(shown(explain_view{waiting_ticket("t1"), {queue}})["queues"] ==
        R"([{"mode": "duel", "region": "eu", "candidates": 3, "turned_away": {"window": 3},
             "blamed": [], "window": 75, "widens_in": 2.5, "short_of_servers": false,
             "summary": "Too far."}])"_json);
}

TEST_CASE("a new ticket's event has its time, and its request as it would be sent") {
  const ticket_request asked{.id = "t1", .mode = "duel", .players = {{.id = "ana", .rating = 9}}};
  const event_view made{event_id{7}, event_kind::ticket_created, cluster_time{2500ms},
                        ticket_view{.body = ticket_body{asked}, .version = 1}};
  const json page = shown(feed_view{{made}, {event_id{7}}});
  CHECK(page == R"({"next": "7", "events": [{"cursor": "7", "type": "ticket_created", "time": 2.5,
    "ticket": {"id": "t1", "state": "waiting", "version": 1, "waited": 0},
    "request": {"id": "t1", "mode": "duel", "players": [{"id": "ana", "rating": 9}]}}]})"_json);
  CHECK(read_request(page["events"][0]["request"].dump(), encoding::json) == asked);
}

TEST_CASE("a page of large events is cut short, and goes on from its last") {
  const ticket_request large{.id = "t1", .mode = std::string(limits::page_bytes / 3, 'x')};
  feed_view feed;
  while (feed.events.size() < 10) {
    feed.events.push_back(
        {.id = next_id(feed.next.after), .ticket = ticket_view{.body = ticket_body{large}}});
  }
  const json page = json::from_msgpack(reply_with(feed).body);
  CHECK(page["events"].size() == 3);
  CHECK(page["next"] == "3");
}

TEST_CASE("a cooldown says when it ends, in whole seconds that are long enough") {
  const packed_reply reply = reply_with(error_view{refusal::on_cooldown, "no", {}, 29'001ms});
  CHECK(reply.status == 409);
  CHECK(to_http(reply).headers == "Retry-After: 30\r\n");
}

TEST_CASE("each refusal has its status, and a retry hint where waiting can help") {
  const auto [why, status] = GENERATE(table<refusal, unsigned>({{refusal::invalid_request, 400},
                                                                {refusal::wrong_rank_count, 400},
                                                                {refusal::not_master, 403},
                                                                {refusal::forbidden, 403},
                                                                {refusal::result_conflict, 409},
                                                                {refusal::cursor_expired, 410},
                                                                {refusal::unknown_ticket, 404},
                                                                {refusal::unknown_match, 404},
                                                                {refusal::unknown_hall, 404},
                                                                {refusal::id_in_use, 409},
                                                                {refusal::player_busy, 409},
                                                                {refusal::too_late, 409},
                                                                {refusal::too_early, 409},
                                                                {refusal::hall_full, 409},
                                                                {refusal::idol_taken, 409},
                                                                {refusal::stale_hall, 409},
                                                                {refusal::rate_limited, 429},
                                                                {refusal::overloaded, 503},
                                                                {refusal::unavailable, 503}}));
  const http_response response = to_http(reply_with(error_view{why, "no", {{"ticket_id", "t0"}}}));
  CHECK(response.status == status);
  CHECK(response.headers == (status >= 429 ? "Retry-After: 1\r\n" : ""));
  CHECK(json::parse(response.body) ==
        json{{"error", to_string(why)}, {"message", "no"}, {"details", {{"ticket_id", "t0"}}}});
}

}  // namespace
}  // namespace greenroom
