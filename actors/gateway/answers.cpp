#include "actors/gateway/answers.hpp"

#include <fmt/format.h>

#include "actors/gateway/explanations.hpp"
#include "actors/gateway/overview_recorder.hpp"
#include "actors/gateway/party_refusals.hpp"
#include "actors/gateway/refusals.hpp"
#include "actors/halls/hall_refusals.hpp"
#include "messages/overloaded.hpp"

namespace greenroom {
namespace {

client_view look_up(const ledger& copy, ticket_serial serial) {
  if (!copy.standing_of(serial)) return no_such_ticket();
  return copy.view(serial);
}

client_view look_up(const ledger& copy, match_id id) {
  if (const auto match = copy.view(id)) return *match;
  return no_such_match();
}

client_view look_up(const ledger& copy, hall_id id) {
  if (const auto hall = copy.view(id); hall && !hall->members.empty()) return *hall;
  return no_such_hall();
}

client_view look_up(const ledger& copy, party_serial serial) {
  if (const auto party = copy.view(serial); party && !party->members.empty()) return *party;
  return no_such_party();
}

client_view look_up(const ledger& copy, const before_admission& query) {
  const ticket_request& request = query.request;
  const std::optional<ticket_serial> known = copy.find_ticket(request.id);
  if (request.party.empty()) {
    if (known && copy.summary_of(*known)->body == ticket_body{request}) return copy.view(*known);
    return nothing_view{};
  }
  if (!known) return look_up(copy, copy.find_party(request.party));
  if (request.repeats(copy.summary_of(*known)->body.unpack())) return copy.view(*known);
  return ticket_id_in_use(request.id);
}

client_view look_up(const ledger& /*copy*/, hall_request_id /*request*/) {
  return nothing_view{};
}

client_view look_up(const ledger& copy, const subject& what) {
  switch (what.is) {
    case subject::kind::ticket:
      return look_up(copy, copy.find_ticket(what.id).value_or(ticket_serial{}));
    case subject::kind::match:
      return look_up(copy, parse_match_id(what.id).value_or(match_id{}));
    case subject::kind::hall:
      return look_up(copy, parse_hall_id(what.id).value_or(hall_id{}));
    case subject::kind::party:
      return look_up(copy, copy.find_party(what.id));
    case subject::kind::player:
      break;
  }
  return copy.view_player(what.id);
}

/// For `read`, `follow` and `unfollow`.
template <class Query>
  requires requires(Query query) { query.what; }
client_view look_up(const ledger& copy, const Query& query) {
  return look_up(copy, query.what);
}

client_view look_up(const ledger& copy, api::read_cluster /*query*/) {
  return copy.view_cluster();
}

client_view look_up(const ledger& copy, const api::explain_ticket& query) {
  const std::optional<ticket_serial> serial = copy.find_ticket(query.id);
  if (!serial) return no_such_ticket();
  return begin_explanation(copy, *serial);
}

client_view look_up(const ledger& /*copy*/, std::monostate /*nothing*/) {
  return nothing_view{};
}

client_view look_up(const ledger& copy, const api::read_events& query) {
  const event_id start = query.from_now ? copy.last_event() : copy.feed_start();
  const feed_cursor cursor = query.after.value_or(copy.cursor_at(start));
  if (cursor == copy.cursor_at(cursor.after)) {
    if (auto page = copy.view_feed(cursor.after, query.limit)) return *std::move(page);
  }
  return error_view{
      refusal::cursor_expired,
      cursor.after < copy.feed_start()
          ? "Events that follow this cursor have passed their retention. Read without one."
          : "This cursor is another cluster's, or from before a restore. Read without one."};
}

client_view look_up(const ledger& copy, const api::export_ratings& query) {
  // A mode that no longer keeps ratings still has those that it kept.
  if (!copy.rules()->book.modes.contains(query.mode)) return keeps_no_ratings(query.mode);
  return copy.view_ratings(query.mode, query.after, query.limit);
}

client_view look_up(const ledger& copy, api::read_queues /*query*/) {
  return copy.view_queues();
}

client_view look_up(const ledger& copy, queue_id /*queue*/) {
  return copy.view_queues();
}

client_view look_up(const ledger& copy, const api::list_tickets& query) {
  std::vector<queue_id> queues;
  for (const auto& [name, queue] : copy.rules()->queues) {
    const bool is_wanted = (query.mode.empty() || name.mode == query.mode) &&
                           (query.region.empty() || name.region == query.region);
    if (is_wanted) queues.push_back(queue);
  }
  if (queues.empty() && !(query.mode + query.region).empty())
    return no_such_queue(copy, query.mode);
  return copy.view_tickets(queues, query.older_than, query.after, query.limit);
}

/// Like all that the ledger lacks, the gateway then asks it of history, if there is one.
client_view look_up(const ledger& /*copy*/, const api::read_history& /*query*/) {
  return error_view{
      refusal::no_history,
      "This cluster keeps no history: its rules turn that off, or this node has no --history."};
}

client_view look_up(const ledger& copy, const erasure_of& query) {
  return erasure_view{!copy.is_erasing(query.player)};
}

client_view look_up(const ledger& copy, api::read_rules /*query*/) {
  return rules_view{copy.rules()};
}

client_view look_up(const ledger& copy, api::read_quality /*query*/) {
  return quality_view{copy.view_quality()};
}

}  // namespace

client_view answer(const ledger& copy, const overview_recorder& history,
                   const ledger_query& query) {
  const overloaded answer_to{
      [&](const api::read_overview& asked) -> client_view {
        return overview_view{history.view(copy, asked.history_after, asked.queue)};
      },
      [&](const auto& asked) -> client_view { return look_up(copy, asked); }};
  return std::visit(
      overloaded{[&](const api::query& asked) { return std::visit(answer_to, asked); },
                 [&](const auto& id) { return answer_to(id); }},
      query);
}

write_answer answer(const ledger& copy, const command& asked, const outcome& result) {
  if (result.refused) return {describe_refusal(copy, asked, result), result.is_new};
  if (std::holds_alternative<apply_rules>(asked)) return {rules_view{copy.rules()}};
  if (std::holds_alternative<erase_player>(asked)) return {erasure_view{}};
  if (const auto* ban = std::get_if<set_ban>(&asked)) return {copy.view_player(ban->player)};
  if (const auto* cooldown = std::get_if<set_cooldown>(&asked))
    return {copy.view_player(cooldown->player)};
  if (const auto* order = std::get_if<set_queue_state>(&asked)) {
    queues_view of_mode = copy.view_queues();
    std::erase_if(of_mode.queues, [&](const auto& queue) { return queue.mode != order->mode; });
    return {std::move(of_mode)};
  }
  if (const auto* request = std::get_if<hall_request_id>(&result.subject))
    return {nothing_view{}, false, *request};
  // Whoever ends a hall or a party, or follows it, is shown it empty. To everyone else it is gone.
  if (const auto* party = std::get_if<party_serial>(&result.subject))
    return {*copy.view(*party), result.is_new};
  if (const auto* hall = std::get_if<hall_id>(&result.subject)) return {*copy.view(*hall)};
  return {std::visit([&](auto id) { return look_up(copy, id); }, result.subject), result.is_new};
}

write_answer answer(const ledger& copy, const decided_request& decided) {
  const std::optional<hall_objection>& objection = decided.objection;
  write_answer last =
      objection ? write_answer{error_view{objection->why, objection->message, objection->details}}
                : answer(copy, decided.asked, decided.result);
  last.request = decided.id;
  return last;
}

bool is_refusal(const client_view& seen, refusal why) {
  const auto* error = std::get_if<error_view>(&seen);
  return error != nullptr && error->why == why;
}

error_view history_unavailable(const std::string& cause) {
  return {refusal::history_unavailable,
          fmt::format("History cannot answer: {}. Repeat the request in a moment.", cause)};
}

error_view unavailable(const std::string& cause) {
  return {refusal::unavailable,
          fmt::format("This node cannot answer: {}. Repeat the request, at any node.", cause)};
}

}  // namespace greenroom
