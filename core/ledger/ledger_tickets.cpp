#include <algorithm>
#include <utility>

#include "core/invariant.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {
namespace {

template <class Value>
bool has_repeats(std::vector<Value> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

}  // namespace

outcome ledger::run(const create_ticket& asked, incarnation /*sender*/) {
  const ticket_body::ids names = asked.body.names();
  if (const auto known = serials_.find(names.ticket); known != serials_.end()) {
    if (state_.tickets.at(known->second).body != asked.body) return refuse(refusal::id_in_use);
    return {.subject = known->second};
  }
  if (asked.rules_version != state_.rules->version) return refuse(refusal::stale_rules);
  const auto in_force = [&](queue_id queue) {
    return number_of(queue) < nodes().queues().size() && nodes().queue(queue).in_force;
  };
  const bool has_code = asked.entry && !asked.entry->code.empty();
  if (names.players.empty() || has_repeats(names.players) || asked.queues.empty() != has_code ||
      has_repeats(asked.queues) || !std::ranges::all_of(asked.queues, in_force)) {
    return refuse(refusal::invalid_request);
  }
  for (const std::string_view player : names.players) {
    const auto known = players_.find(std::string{player});
    if (known != players_.end() && known->second.live != ticket_serial{}) {
      return refuse(refusal::player_busy, known->second.live);
    }
  }
  if (state_.tickets.size() >= state_.rules->book.max_tickets) return refuse(refusal::overloaded);

  if (asked.entry) return has_code ? join_private_hall(asked) : open_private_hall(asked);

  const ticket_serial serial = add_ticket(asked, asked.queues);
  start_waiting(serial, state_.tickets.edit(serial));
  if (!kept_seats_.empty()) {
    for (const std::string_view player : names.players) free_kept_seat(std::string{player});
  }
  return {.subject = serial, .is_new = true};
}

ticket_serial ledger::add_ticket(const create_ticket& asked, std::vector<queue_id> queues) {
  const ticket_serial serial = next_id(state_.last_serial);
  const ticket_record& ticket = state_.tickets.insert(serial, {.body = asked.body,
                                                               .created = now(),
                                                               .ends = now() + asked.timeout,
                                                               .queues = std::move(queues)});
  index_ticket(serial, ticket);
  if (asked.lease > duration::zero()) open_lease(serial, asked.lease);
  return serial;
}

outcome ledger::run(const cancel_ticket& asked, incarnation /*sender*/) {
  const auto known = serials_.find(asked.id);
  if (known == serials_.end()) {
    if (state_.tickets.size() >= state_.rules->book.max_tickets) return refuse(refusal::overloaded);
    const ticket_serial serial = next_id(state_.last_serial);
    ticket_record& bar = state_.tickets.insert(
        serial, {.body = ticket_body{{.id = asked.id}}, .state = ticket_state::barred});
    index_ticket(serial, bar);
    reschedule(deadline::kind::ticket, serial, bar.due, now() + state_.rules->book.retention);
    return refuse(refusal::unknown_ticket);
  }

  const ticket_serial serial = known->second;
  const ticket_state state = state_.tickets.at(serial).state;
  if (state == ticket_state::barred) return refuse(refusal::unknown_ticket);
  if (state == ticket_state::matched) return refuse(refusal::too_late, serial);
  if (must_stay(state_.tickets.at(serial))) return refuse(refusal::too_early, serial);
  if (!has_ended(state)) {
    withdraw(serial, ticket_state::cancelled, {"cancelled", "The ticket was cancelled."});
  }
  return {.subject = serial};
}

outcome ledger::run(const drop_ticket& asked, incarnation /*sender*/) {
  if (!nodes().is_current(asked.queue, asked.epoch)) return refuse(refusal::stale_epoch);
  const ticket_record* ticket = state_.tickets.find(asked.ticket);
  if (ticket == nullptr || ticket->state > ticket_state::seated ||
      std::ranges::count(ticket->queues, asked.queue) == 0) {
    return refuse(refusal::ticket_taken, asked.ticket);
  }

  if (now() >= ticket->ends) {
    withdraw(asked.ticket, ticket_state::expired, asked.reason);
  } else {
    leave_queue(asked.ticket, asked.queue, asked.reason);
  }
  return {.subject = asked.ticket};
}

void ledger::index_ticket(ticket_serial serial, const ticket_record& ticket) {
  const ticket_body::ids names = ticket.body.names();
  serials_.emplace(names.ticket, serial);
  for (const queue_id queue : ticket.queues) ++queue_sizes_[queue];
  for (const std::string_view player : names.players) {
    if (!has_ended(ticket.state)) players_[std::string{player}].live = serial;
    if (ticket.state == ticket_state::matched) {
      players_[std::string{player}].last_match = ticket.match;
    }
  }
}

void ledger::set_state(ticket_serial serial, ticket_record& ticket, ticket_state state) {
  invariant(!has_ended(ticket.state), "a ticket ends once");
  const bool leaves_queues = ticket.hall != hall_id{}
                                 ? has_ended(state)
                                 : ticket.state == ticket_state::waiting && state != ticket.state;
  if (leaves_queues) {
    for (const queue_id queue : ticket.queues) {
      changes_.events.push_back({queue, ticket_left{serial}});
    }
  }
  ticket.state = state;
  ++ticket.version;
  changes_.tickets.push_back(serial);
  absorb(number_of(serial));
  absorb(number_of(state));
}

void ledger::start_waiting(ticket_serial serial, ticket_record& ticket) {
  set_state(serial, ticket, ticket_state::waiting);
  watch_timeout(serial, ticket);
  tell_queues_of(serial);
}

void ledger::watch_timeout(ticket_serial serial, ticket_record& ticket) {
  reschedule(deadline::kind::ticket, serial, ticket.due,
             std::max(ticket.ends, now()) + timeout_grace);
}

void ledger::tell_queues_of(ticket_serial serial) {
  for (const queue_id queue : state_.tickets.at(serial).queues) {
    changes_.events.push_back({queue, waiting_event(serial)});
  }
}

void ledger::leave_queue(ticket_serial serial, queue_id queue, end_reason reason) {
  ticket_record& ticket = state_.tickets.edit(serial);
  if (ticket.queues.size() == 1) return withdraw(serial, ticket_state::expired, std::move(reason));
  const bool was_first = ticket.queues.front() == queue;
  if (ticket.state == ticket_state::seated && state_.halls.at(ticket.hall).queue == queue) {
    disband(ticket.hall);
  }
  std::erase(ticket.queues, queue);
  --queue_sizes_[queue];
  changes_.events.push_back({queue, ticket_left{serial}});
  if (was_first && ticket.state == ticket_state::waiting) tell_queues_of(serial);
}

void ledger::withdraw(ticket_serial serial, ticket_state state, end_reason reason) {
  ticket_record& ticket = state_.tickets.edit(serial);
  if (ticket.match != match_id{}) release(ticket.match);
  ticket.reason = std::make_shared<end_reason>(std::move(reason));
  const hall_id hall = ticket.hall;
  end(serial, ticket, state);
  if (hall != hall_id{}) vacate(hall, serial);
  reschedule(deadline::kind::ticket, serial, ticket.due, now() + state_.rules->book.retention);
}

void ledger::end(ticket_serial serial, ticket_record& ticket, ticket_state state) {
  set_state(serial, ticket, state);
  ticket.ends = now();
  ticket.hall = {};
  for (const queue_id queue : std::exchange(ticket.queues, {})) --queue_sizes_[queue];
  close_lease(serial);

  for (const std::string_view name : ticket.body.names().players) {
    const auto player = players_.find(std::string{name});
    invariant(player != players_.end() && player->second.live == serial,
              "a player has one live ticket");
    player->second.live = {};
    if (state == ticket_state::matched) player->second.last_match = ticket.match;
    if (player->second.last_match == match_id{}) players_.erase(player);
  }
}

void ledger::forget(ticket_serial serial) {
  ticket_record& ticket = state_.tickets.edit(serial);
  const ticket_body::ids names = ticket.body.names();
  for (const std::string_view name : names.players) {
    const auto player = players_.find(std::string{name});
    if (player == players_.end() || player->second.last_match != ticket.match) continue;
    player->second.last_match = {};
    if (player->second.live == ticket_serial{}) players_.erase(player);
  }
  serials_.erase(names.ticket);
  reschedule(deadline::kind::ticket, serial, ticket.due, never);
  state_.tickets.erase(serial);
}

}  // namespace greenroom
