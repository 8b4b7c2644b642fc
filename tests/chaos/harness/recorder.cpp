#include "tests/chaos/harness/recorder.hpp"

#include <utility>

namespace greenroom {
namespace {

constexpr unsigned status_created = 201;

seen_match as_seen(const told_match& told) {
  seen_match match{told.id, told.mode, told.region};
  std::string_view packed = told.attributes;
  // The crowd's players bring only text and numbers.
  for (const auto& [name, value] :
       parse_next(packed).as<std::map<std::string, msgpack::object>>()) {
    match.attributes[name] = value.type == msgpack::type::STR ? attribute{value.as<std::string>()}
                                                              : attribute{value.as<double>()};
  }
  for (const told_team& team : told.teams) {
    seen_team& copy = match.teams.emplace_back(seen_team{team.name, team.bots});
    for (const told_player& player : team.players) {
      copy.players.push_back(
          {player.id, player.ticket_id, player.rating, player.role, player.idol});
    }
  }
  return match;
}

seen_ticket as_seen(const told_ticket& told, bool created) {
  seen_ticket ticket{told.state, told.version, told.waited, created, told.reason};
  if (told.state == ticket_state::matched) ticket.match = as_seen(told.match.value());
  return ticket;
}

}  // namespace

recorder::recorder(rulebook rules) {
  seen_.rules.push_back({std::move(rules)});
}

moment recorder::at(client_clock::time_point time) const {
  return std::chrono::duration_cast<moment>(time - start_);
}

void recorder::sending(const ticket_request& request) {
  seen_.requests.emplace(request.id, request);
}

void recorder::answered(exchange_seen::kind asked, const std::string& id,
                        const call_answer& answer) {
  if (answer.tries > 1) {
    seen_.exchanges.push_back({asked, id, at(answer.asked), at(answer.last_tried), no_answer{}});
  }
  exchange_seen last{asked, id, at(answer.last_tried), at(client_clock::now())};
  if (answer.ticket) {
    last.answer = as_seen(*answer.ticket, answer.status == status_created);
  } else {
    last.answer = seen_error{answer.error, answer.ticket_in_the_way};
  }
  seen_.exchanges.push_back(std::move(last));
}

void recorder::pushed(const told_ticket& ticket) {
  seen_.exchanges.push_back({.is = exchange_seen::kind::push,
                             .ticket = ticket.id,
                             .answered = at(client_clock::now()),
                             .answer = as_seen(ticket, false)});
}

void recorder::vanished(const std::string& id) {
  const moment now = at(client_clock::now());
  seen_.exchanges.push_back(
      {exchange_seen::kind::read, id, now, now, seen_error{"unknown_ticket"}});
}

}  // namespace greenroom
