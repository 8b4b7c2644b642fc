#include <algorithm>
#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {

outcome ledger::run(const claim_tickets& asked, incarnation /*sender*/) {
  const proposal& proposed = asked.proposed;
  if (!nodes().is_current(proposed.queue, proposed.epoch)) return refuse(refusal::stale_epoch);
  const std::vector<ticket_serial> serials = proposed.players.tickets();
  const ticket_state free = proposed.hall ? ticket_state::seated : ticket_state::waiting;
  for (const ticket_serial serial : serials) {
    const ticket_record* ticket = state_.tickets.find(serial);
    if (ticket == nullptr || ticket->state != free ||
        std::ranges::count(ticket->queues, proposed.queue) == 0) {
      return refuse(refusal::ticket_taken, serial);
    }
  }
  if (asked.match == match_id{} || state_.matches.find(asked.match) != nullptr ||
      !seats_each_player_once(proposed.players)) {
    return refuse(refusal::invalid_request);
  }
  if (proposed.hall && !is_whole_hall(proposed)) return refuse(refusal::stale_hall);

  reserve(asked.match, proposed.queue, proposed.players, asked.hold);
  if (proposed.hall) announce(*proposed.hall);
  return {.subject = asked.match, .is_new = true};
}

void ledger::reserve(match_id id, queue_id queue, const lineup& players, duration hold) {
  match_record& match = state_.matches.insert(id, {.queue = queue,
                                                   .state = match_state::forming,
                                                   .version = 1,
                                                   .players = std::make_shared<lineup>(players)});
  reschedule(deadline::kind::match, id, match.due, now() + hold);
  for (const ticket_serial serial : players.tickets()) {
    ticket_record& ticket = state_.tickets.edit(serial);
    ticket.match = id;
    set_state(serial, ticket, ticket_state::reserved);
    reschedule(deadline::kind::ticket, serial, ticket.due, never);
  }
  changes_.matches.push_back(id);
}

bool ledger::seats_each_player_once(const lineup& players) const {
  using place = std::pair<ticket_serial, std::size_t>;
  std::vector<place> seated;
  for (const team_lineup& team : players.teams) {
    for (const seat& taken : team.seats) seated.emplace_back(taken.ticket, taken.player);
  }
  std::vector<place> expected;
  for (const ticket_serial serial : players.tickets()) {
    const std::size_t party = state_.tickets.at(serial).body.names().players.size();
    for (std::size_t player = 0; player < party; ++player) expected.emplace_back(serial, player);
  }
  std::ranges::sort(seated);
  std::ranges::sort(expected);
  return !seated.empty() && seated == expected &&
         std::ranges::adjacent_find(seated) == seated.end();
}

outcome ledger::run(const commit_match& asked, incarnation /*sender*/) {
  if (state_.matches.find(asked.match) == nullptr) return refuse(refusal::unknown_match);
  match_record& match = state_.matches.edit(asked.match);
  if (match.state != match_state::forming) return {.subject = asked.match};

  match.state = match_state::playing;
  ++match.version;
  reschedule(deadline::kind::match, asked.match, match.due, now() + state_.rules->book.retention);
  const std::vector<ticket_serial> serials = match.players->tickets();
  const hall_id hall = state_.tickets.at(serials.front()).hall;
  for (const ticket_serial serial : serials) {
    end(serial, state_.tickets.edit(serial), ticket_state::matched);
  }
  if (hall != hall_id{}) {
    if (state_.halls.at(hall).room) {
      keep_seats(hall, asked.match);
    } else {
      state_.halls.edit(hall).members.clear();
    }
    announce(hall);
  }
  record_meeting(asked.match, match);
  changes_.matches.push_back(asked.match);
  return {.subject = asked.match, .is_new = true};
}

outcome ledger::run(const release_claim& asked, incarnation /*sender*/) {
  const match_record* match = state_.matches.find(asked.match);
  if (match == nullptr) return {};
  if (match->state != match_state::forming) return refuse(refusal::too_late, asked.match);
  release(asked.match);
  return {};
}

void ledger::release(match_id id) {
  hall_id hall{};
  for (const ticket_serial serial : state_.matches.at(id).players->tickets()) {
    ticket_record& ticket = state_.tickets.edit(serial);
    ticket.match = {};
    hall = ticket.hall;
    if (hall == hall_id{}) {
      start_waiting(serial, ticket);
    } else {
      set_state(serial, ticket, ticket_state::seated);
      watch_timeout(serial, ticket);
    }
  }
  erase_match(id);
  if (hall != hall_id{}) announce(hall);
}

void ledger::forget(match_id id) {
  for (const ticket_serial serial : state_.matches.at(id).players->tickets()) forget(serial);
  erase_match(id);
}

void ledger::erase_match(match_id id) {
  reschedule(deadline::kind::match, id, state_.matches.edit(id).due, never);
  state_.matches.erase(id);
}

}  // namespace greenroom
