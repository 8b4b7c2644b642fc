#include "tests/chaos/harness/recorder.hpp"

#include "messages/overloaded.hpp"

#include <utility>

namespace greenroom {
namespace {

constexpr unsigned status_created = 201;

seen_match as_seen(const client::match& told) {
  seen_match match{told.id, told.mode, told.region};
  const overloaded as_stored{
      [](const std::map<std::string, double>& numbers) -> attribute { return number_map{numbers}; },
      [](const auto& other) -> attribute { return other; }};
  for (const auto& [name, value] : told.attributes)
    match.attributes[name] = std::visit(as_stored, value);
  for (const client::team& team : told.teams) {
    seen_team& copy =
        match.teams.emplace_back(seen_team{team.name, static_cast<std::uint16_t>(team.bots)});
    for (const client::seat& player : team.players) {
      copy.players.push_back(
          {player.id, player.ticket_id, player.rating, player.role, player.idol});
    }
  }
  return match;
}

seen_ticket as_seen(const client::ticket& told, bool created) {
  static_assert(number_of(client::ticket_state::expired) == number_of(ticket_state::expired));
  seen_ticket ticket{ticket_state{number_of(told.state)}, told.version, told.waited, created,
                     told.reason ? told.reason->code : ""};
  if (ticket.state == ticket_state::matched) ticket.match = as_seen(told.match.value());
  return ticket;
}

}  // namespace

recorder::recorder(rulebook rules) {
  seen_.rules.push_back({std::move(rules)});
}

moment recorder::at(client::clock::time_point time) const {
  return std::chrono::duration_cast<moment>(time - start_);
}

void recorder::sending(const ticket_request& request) {
  seen_.requests.emplace(request.id, request);
}

void recorder::answered(exchange_seen::kind asked, const std::string& id,
                        const client::reply<client::ticket>& answer) {
  if (answer.tries.count > 1) {
    seen_.exchanges.push_back(
        {asked, id, at(answer.tries.asked), at(answer.tries.last_sent), no_answer{}});
  }
  exchange_seen last{asked, id, at(answer.tries.last_sent), at(client::clock::now())};
  if (answer) {
    last.answer = as_seen(*answer, answer.status == status_created);
  } else {
    const auto other = answer.error.details.find("ticket_id");
    last.answer =
        seen_error{answer.error.code, other == answer.error.details.end() ? "" : other->second};
  }
  seen_.exchanges.push_back(std::move(last));
}

void recorder::pushed(const client::ticket& ticket) {
  seen_.exchanges.push_back({.is = exchange_seen::kind::push,
                             .ticket = ticket.id,
                             .answered = at(client::clock::now()),
                             .answer = as_seen(ticket, false)});
}

void recorder::vanished(const std::string& id) {
  const moment now = at(client::clock::now());
  seen_.exchanges.push_back(
      {exchange_seen::kind::read, id, now, now, seen_error{"unknown_ticket"}});
}

}  // namespace greenroom
