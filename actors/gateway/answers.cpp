#include "actors/gateway/answers.hpp"

#include <fmt/format.h>

#include "actors/halls/hall_refusals.hpp"

namespace greenroom {
namespace {

error_view no_such_ticket() {
  return {refusal::unknown_ticket, "No ticket has this id, or its retention has passed."};
}

client_view look_up(const ledger& copy, ticket_serial serial) {
  if (copy.state().tickets.find(serial) == nullptr) return no_such_ticket();
  return copy.view(serial);
}

client_view look_up(const ledger& copy, match_id id) {
  if (const auto match = copy.view(id)) return *match;
  return error_view{refusal::unknown_match, "No match has this id, or its retention has passed."};
}

client_view look_up(const ledger& copy, hall_id id) {
  if (const auto hall = copy.view(id); hall && !hall->members.empty()) return *hall;
  return no_such_hall();
}

client_view look_up(const ledger& copy, const subject& what) {
  switch (what.is) {
    case subject::kind::ticket:
      return look_up(copy, copy.find_ticket(what.id).value_or(ticket_serial{}));
    case subject::kind::match:
      return look_up(copy, parse_match_id(what.id).value_or(match_id{}));
    case subject::kind::hall:
      return look_up(copy, parse_hall_id(what.id).value_or(hall_id{}));
    case subject::kind::player:
      break;
  }
  return copy.view_player(what.id);
}

client_view look_up(const ledger& copy, cluster_query /*query*/) {
  return copy.view_cluster();
}

client_view look_up(const ledger& copy, const explain_query& query) {
  const std::optional<ticket_serial> serial = copy.find_ticket(query.ticket);
  if (!serial) return no_such_ticket();
  explain_view seen{.ticket = copy.view(*serial)};
  for (const queue_id queue : copy.state().tickets.at(*serial).queues) {
    const queue_name& name = copy.nodes().queue(queue).name;
    seen.queues.push_back({.mode = name.mode,
                           .region = name.region,
                           .summary = "The queue could not say: the ticket is on its way out of "
                                      "it, or the queue is moving to another node."});
  }
  return seen;
}

client_view look_up(const ledger& /*copy*/, std::monostate /*nothing*/) {
  return nothing_view{};
}

error_view describe_refusal(const ledger& copy, const command& asked, const outcome& result) {
  const refusal why = *result.refused;
  const auto culprit = [&] { return copy.view(std::get<ticket_serial>(result.subject)); };
  const auto id_of = [](const ticket_view& ticket) {
    return std::string{ticket.body.names().ticket};
  };

  switch (why) {
    case refusal::unknown_ticket:
      return no_such_ticket();
    case refusal::id_in_use:
      return {why,
              "This id belongs to a different request, or was cancelled before it was created.",
              {{"ticket_id", std::string{std::get<create_ticket>(asked).body.names().ticket}}}};
    case refusal::player_busy:
      return {why, "A player already has a live ticket.", {{"ticket_id", id_of(culprit())}}};
    case refusal::too_late:
      return {why,
              "The ticket has been matched.",
              {{"ticket_id", id_of(culprit())}, {"match_id", to_string(culprit().match->id)}}};
    case refusal::overloaded:
      return {why, fmt::format("The cluster holds its limit of {} tickets (max_tickets).",
                               copy.rules()->book.max_tickets)};
    case refusal::unavailable:
      return unavailable("it lost its place in the cluster");
    case refusal::stale_rules:
      return unavailable("the rules have just changed");
    default:
      return describe_hall_refusal(copy, asked, result);
  }
}

}  // namespace

client_view answer(const ledger& copy, const ledger_query& query) {
  return std::visit([&](const auto& asked) { return look_up(copy, asked); }, query);
}

write_answer answer(const ledger& copy, const command& asked, const outcome& result) {
  if (result.refused) return {describe_refusal(copy, asked, result)};
  // Whoever ends a hall, or follows it, is shown it empty. To everyone else it is gone.
  if (const auto* hall = std::get_if<hall_id>(&result.subject)) return {*copy.view(*hall)};
  return {std::visit([&](auto id) { return look_up(copy, id); }, result.subject), result.is_new};
}

void view_changes(const ledger& copy, const ledger_changes& changes,
                  std::vector<client_view>& views) {
  for (const ticket_serial serial : changes.tickets) views.push_back(look_up(copy, serial));
  for (const match_id id : changes.matches) views.push_back(look_up(copy, id));
  for (const hall_id id : changes.halls) views.emplace_back(*copy.view(id));
}

error_view unavailable(const std::string& cause) {
  return {refusal::unavailable,
          fmt::format("This node cannot answer: {}. Repeat the request, at any node.", cause)};
}

}  // namespace greenroom
