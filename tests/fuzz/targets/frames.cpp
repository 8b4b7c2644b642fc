// What a client sends, through to a queue. The first byte says how and by whom, and the rest is a
// WebSocket frame, or else the line "METHOD TARGET" and a body.

#include <nlohmann/json.hpp>

#include "core/matching/tickets/admission.hpp"
#include "core/matching/tickets/entrant.hpp"
#include "node/api/http_session.hpp"
#include "node/api/socket_session.hpp"
#include "tests/fuzz/targets/fuzz_target.hpp"
#include "tests/fuzz/targets/stories.hpp"

namespace greenroom {
namespace {

enum manner_bit : std::uint8_t { in_msgpack = 1, by_player = 2, over_http = 4 };

/// A ticket that is admitted must suit each of its queues. It is shown in a match of its own, so
/// that all that the client gave is written back.
client_view admit_and_show(ticket_request request) {
  static const ledger book = fresh_ledger();
  if (request.id.empty()) request.id = "t1";
  auto admitted = admit(*book.rules(), request);
  if (auto* error = std::get_if<error_view>(&admitted)) return std::move(*error);
  const create_ticket& creation = std::get<create_ticket>(admitted);
  must_hold(creation.body.unpack() == request, "a ticket is stored as it was asked for");
  for (const queue_id id : creation.entry ? queue_list{} : creation.queues) {
    const queue_assignment queue = book.assignment(id);
    const auto enrolled =
        enrolment{queue.name.mode, queue.mode()}.enrol({.body = creation.body}, queue.name.region);
    must_hold(std::holds_alternative<entrant>(enrolled), "its queues can use an admitted ticket");
  }

  lineup players{.attributes = request.attributes, .teams = {{}}};
  for (std::uint16_t index = 0; const player_request& player : request.players) {
    players.teams[0].seats.push_back({.player = index++, .rating = player.rating});
  }
  const match_view match{.state = match_state::playing,
                         .players = std::make_shared<lineup>(std::move(players)),
                         .tickets = {{ticket_serial{}, creation.body}}};
  return ticket_view{.body = creation.body,
                     .state = ticket_state::matched,
                     .match = std::make_shared<match_view>(match)};
}

struct admitting_gateway final : client_listener {
  void called(std::vector<client_call> calls) override {
    for (client_call& call : calls) {
      auto* creation = std::get_if<api::create_ticket>(&call.operation);
      answers.push_back({call.client, call.number, true,
                         creation
                             ? admit_and_show(std::move(creation->request))
                             : error_view{refusal::unknown_ticket, "There is no such thing."}});
    }
  }
  void gone(client_id /*client*/) override {}

  /// False if nothing had got as far as a call.
  bool answer(session_hub& hub) {
    hub.flush();
    hub.deliver(answers);
    return !answers.empty();
  }

  std::vector<delivery> answers;
};

bool send_frame(session_hub& hub, admitting_gateway& gateway, int manner, std::string_view frame) {
  const client_role role =
      (manner & by_player) != 0 ? client_role::player : client_role::cluster_operator;
  socket_session session{hub, {.claims = token_claims{role, wall_time{} + 24h, "ana"}}, [] {}};
  session.handle(frame, (manner & in_msgpack) != 0 ? encoding::msgpack : encoding::json);
  const bool called = gateway.answer(hub);
  must_hold(!session.owes_replies(), "every call is answered");
  while (const std::optional<socket_frame> reply = session.next_frame()) {
    must_hold(nlohmann::json::accept(reply->spoken == encoding::json ? reply->bytes
                                                                     : to_json(reply->bytes)),
              "a reply is well formed");
  }
  return called;
}

bool send_request(session_hub& hub, admitting_gateway& gateway, std::string_view text) {
  const auto take_until = [&](char end) {
    const std::string_view part = text.substr(0, text.find(end));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    return part;
  };
  int responses = 0;
  http_session session{hub, {}, [&](const http_response& response) {
                         must_hold(response.status < 400 || nlohmann::json::accept(response.body),
                                   "an error is JSON");
                         ++responses;
                       }};
  session.handle(
      {.method = take_until(' '), .target = take_until('\n'), .body = text, .host = "localhost"});
  const bool called = gateway.answer(hub);
  must_hold(responses == 1, "a request gets one response");
  return called;
}

bool send_as_client(std::string_view input) {
  if (input.empty()) return false;
  admitting_gateway gateway;
  api_context context{{.access = {.clock = [] { return wall_time{}; }}}};
  session_hub hub{context, [] {}};
  hub.connect(&gateway);
  const int manner = static_cast<unsigned char>(input.front());
  return (manner & over_http) != 0 ? send_request(hub, gateway, input.substr(1))
                                   : send_frame(hub, gateway, manner, input.substr(1));
}

std::vector<std::string> frame_seeds() {
  const std::string own_ticket = R"({"mode":"duel","lease":15,"players":[{"id":"ana",
"latency":{"eu":30,"us":120},"blocks":["eve"],"data":{"skin":[7,-1.5,null,"\u00e9"]}}]})";
  const std::vector<std::pair<std::string, std::string>> calls{
      {"create_ticket", own_ticket},
      {"create_ticket",
       R"({"id":"t1","mode":"squad","also":["duel"],"fill":true,"attributes":{"build":"1",
"maps":["ice"],"hero":["axe","bow"],"level":3,"class":"scout","platform":"pc","crossplay":true},"players":[
{"id":"a","rating":1500,"roles":["tank"]},{"id":"b","ratings":{"squad":1540,"squad:tank":1610}}]})"},
      {"create_ticket",
       R"({"mode":"live","region":"eu","private":true,"players":[{"id":"a","idols":["mao"]}]})"},
      {"create_ticket", R"({"code":"K7M-2QX","players":[{"id":"a"}]})"},
      {"get_ticket", R"({"id":"t1","after_version":2,"wait":1.5})"},
      {"accept_ticket", R"({"id":"t1","player_id":"a","match_id":"m1-2"})"},
      {"leave_match", R"({"id":"m1-2","player_id":"a","ticket_id":"t1"})"},
      {"set_backfill", R"({"id":"m1-2","open":false})"},
      {"report_result", R"({"id":"m1-2","ranks":[1,2],"leavers":["a"]})"},
      {"start_hall", R"({"id":"h0-1","player_id":"a","round":1})"},
      {"remove_from_hall", R"({"id":"h0-1","player_id":"a","target_id":"b","version":3})"},
      {"set_queue", R"({"mode":"duel","state":"paused","region":"eu","message":"Soon."})"},
      {"list_tickets", R"({"mode":"duel","older_than":5,"cursor":"7","limit":10})"},
      {"ban_player", R"({"id":"a","for":60,"modes":["duel"],"reason":"aimbot"})"},
      {"follow", R"({"player":"a"})"},
      {"get_events", R"({"cursor":"now","wait":1,"limit":10})"},
      {"import_ratings", R"({"mode":"duel","players":[{"id":"a","rating":1500,"games":2}]})"},
      {"apply_rules", R"({"text":"[modes.duel]","version":1})"}};

  const auto sent = [](int manner, const auto& bytes) {
    return static_cast<char>(manner) + std::string{bytes.begin(), bytes.end()};
  };
  const std::string with_hello = R"([{"op":"hello","body":{"join_tokens":true}},)";
  std::vector<std::string> seeds{
      sent(by_player, R"({"id":"x","op":"create_ticket","body":)" + own_ticket + "}"),
      sent(0, with_hello + R"({"id":2,"op":"get_cluster"}])"),
      sent(over_http, "POST /v1/tickets\n" + own_ticket),
      sent(over_http, std::string{"GET /v1/tickets/t%201?after_version=2&wait=1.5\n"})};
  for (const auto& [op, body] : calls) {
    const nlohmann::json message{{"id", 1}, {"op", op}, {"body", nlohmann::json::parse(body)}};
    seeds.push_back(sent(0, message.dump()));
    seeds.push_back(sent(in_msgpack, nlohmann::json::to_msgpack(message)));
  }
  return seeds;
}

}  // namespace

const fuzz_target frames_target{"frames", send_as_client, frame_seeds};

}  // namespace greenroom
