#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/invariant.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {
namespace {

bool has_repeats(auto values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

/// A bar that names no player is for all.
bool bars(const ticket_record& bar, std::span<const std::string_view> players) {
  const auto named = bar.body.names().players;
  return named.empty() || std::ranges::find_first_of(named, players) != named.end();
}

}  // namespace

outcome ledger::run(const create_ticket& asked, incarnation /*sender*/) {
  const ticket_body::ids names = asked.body.names();
  named_.expect(names.players);
  if (const ticket_serial known = holder_of(names.ticket); known != ticket_serial{}) {
    const ticket_record& holder = state_.tickets.at(known);
    if (holder.state != ticket_state::barred) {
      return holder.body == asked.body ? outcome{.subject = known} : refuse(refusal::id_in_use);
    }
    if (bars(holder, names.players)) return refuse(refusal::id_in_use);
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
  if (const outcome verdict = check_players(asked, names.players); verdict.refused) return verdict;
  if (is_at_max_tickets() || is_at_max_ticket_mib() || is_journal_full()) {
    return refuse(refusal::overloaded);
  }

  if (asked.entry) return has_code ? join_private_hall(asked) : open_private_hall(asked);
  const auto is_at_limit = [&](queue_id queue) {
    return tickets_in(queue).size() >= state_.rules->book.max_waiting;
  };
  if (std::ranges::any_of(asked.queues, is_at_limit)) return refuse(refusal::overloaded);

  const ticket_serial serial = add_ticket(asked, asked.queues);
  start_waiting(serial, state_.tickets.edit(serial));
  if (!kept_seats_.empty()) {
    for (const std::string_view player : names.players) free_kept_seat(std::string{player});
  }
  return {.subject = serial, .is_new = true};
}

bool ledger::is_at_max_tickets() const {
  return state_.tickets.size() >= state_.rules->book.max_tickets;
}

bool ledger::is_at_max_ticket_mib() const {
  constexpr std::uint64_t bytes_a_mib = 1 << 20;
  return named_.body_bytes() / bytes_a_mib >= state_.rules->book.max_ticket_mib;
}

ticket_serial ledger::holder_of(std::string_view id) const {
  const ticket_serial known = named_.with_id(state_.tickets, id);
  if (known == ticket_serial{}) return {};
  const ticket_record& ticket = state_.tickets.at(known);
  const bool has_let_go =
      ticket.state == ticket_state::matched && now() >= ticket.ends + state_.rules->book.retention;
  return has_let_go ? ticket_serial{} : known;
}

outcome ledger::check_players(const create_ticket& asked,
                              std::span<const std::string_view> players) const {
  for (const std::string_view player : players) {
    const ticket_serial live = named_.of_player(state_.tickets, player).live;
    if (live != ticket_serial{}) return refuse(refusal::player_busy, live);
    // A cooldown protects strangers, and a private hall has none.
    if (!asked.entry && cooldown_of(player)) return refuse(refusal::on_cooldown);
  }
  return {};
}

ticket_serial ledger::add_ticket(const create_ticket& asked, queue_list queues) {
  const ticket_serial serial = next_id(state_.last_serial);
  ticket_record& ticket = state_.tickets.insert(serial, {.body = asked.body,
                                                         .created = now(),
                                                         .ends = now() + asked.timeout,
                                                         .queues = std::move(queues)});
  index_ticket(serial, ticket);
  publish(event_kind::ticket_created, serial, ticket);
  if (asked.lease > duration::zero()) open_lease(serial, asked.lease);
  return serial;
}

outcome ledger::run(const cancel_ticket& asked, incarnation /*sender*/) {
  const ticket_serial known = holder_of(asked.id);
  if (known == ticket_serial{} || state_.tickets.at(known).state == ticket_state::barred) {
    return bar(asked, known);
  }
  const ticket_record& ticket = state_.tickets.at(known);
  if (!asked.by.empty() && !ticket.body.has_player(asked.by)) return refuse(refusal::forbidden);
  if (ticket.state == ticket_state::matched) return refuse(refusal::too_late, known);

  if (ticket.state == ticket_state::accepting) {
    decline(known, asked.by);
  } else if (must_stay(ticket)) {
    return refuse(refusal::too_early, known);
  } else if (!has_ended(ticket.state)) {
    withdraw(known, ticket_state::cancelled, {"cancelled", "The ticket was cancelled."});
  }
  return {.subject = known};
}

outcome ledger::bar(const cancel_ticket& asked, ticket_serial earlier) {
  const std::string_view by = asked.by;
  if (earlier != ticket_serial{} && bars(state_.tickets.at(earlier), {&by, 1})) {
    return refuse(refusal::unknown_ticket);
  }
  if (!by.empty() && is_for_backends(asked.id)) return refuse(refusal::unknown_ticket);
  if (is_at_max_tickets()) return refuse(refusal::overloaded);

  // A second player's cancel of the same id widens the bar to all.
  ticket_request barred{.id = asked.id};
  if (!asked.by.empty() && earlier == ticket_serial{}) barred.players.push_back({.id = asked.by});
  const ticket_serial serial = next_id(state_.last_serial);
  ticket_record& record =
      state_.tickets.insert(serial, {.body = ticket_body{barred}, .state = ticket_state::barred});
  index_ticket(serial, record);
  reschedule(deadline::kind::ticket, serial, record.due, now() + state_.rules->book.retention);
  return refuse(refusal::unknown_ticket);
}

outcome ledger::run(const drop_ticket& asked, incarnation /*sender*/) {
  if (!nodes().is_current(asked.queue, asked.epoch)) return refuse(refusal::stale_epoch);
  const ticket_record* ticket = state_.tickets.find(asked.ticket);
  if (ticket == nullptr || ticket->state > ticket_state::seated ||
      std::ranges::count(ticket->queues, asked.queue) == 0) {
    return refuse(refusal::ticket_taken, asked.ticket);
  }

  if (now() >= ticket->ends) {
    time_out(asked.ticket, asked.reason);
  } else {
    leave_queue(asked.ticket, asked.queue, asked.reason);
  }
  return {.subject = asked.ticket};
}

void ledger::index_ticket(ticket_serial serial, const ticket_record& ticket) {
  const ticket_serial displaced = named_.add(state_.tickets, serial);
  if (displaced != ticket_serial{}) state_.tickets.edit(displaced).has_lost_id = true;
  for (const queue_id queue : ticket.queues) tickets_in_[queue].insert(serial);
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
  ticket.queues.erase(std::ranges::find(ticket.queues, queue));
  tickets_in_[queue].erase(serial);
  changes_.events.push_back({queue, ticket_left{serial}});
  if (was_first && ticket.state == ticket_state::waiting) tell_queues_of(serial);
}

void ledger::time_out(ticket_serial serial, end_reason reason) {
  std::vector<std::string_view> starved;
  for (const queue_id queue : state_.tickets.at(serial).queues) {
    if (is_short_of_servers(queue)) starved.emplace_back(nodes().queue(queue).name.region);
  }
  if (!starved.empty()) {
    reason = {"no_capacity",
              fmt::format("There was no capacity: no game server could be had in {}.",
                          fmt::join(starved, " or "))};
  }
  withdraw(serial, ticket_state::expired, std::move(reason));
}

void ledger::withdraw(ticket_serial serial, ticket_state state, end_reason reason) {
  ticket_record& ticket = state_.tickets.edit(serial);
  if (ticket.match != match_id{}) release(ticket.match, {&serial, 1});
  ticket.reason = std::make_shared<end_reason>(std::move(reason));
  const hall_id hall = ticket.hall;
  const queue_id queue = hall != hall_id{} ? state_.halls.at(hall).queue : ticket.queues.front();
  state_.quality.ticket_ended(queue, state, now() - ticket.created, now());
  end(serial, ticket, state);
  publish(
      state == ticket_state::cancelled ? event_kind::ticket_cancelled : event_kind::ticket_expired,
      serial, ticket);
  if (hall != hall_id{}) vacate(hall, serial);
  reschedule(deadline::kind::ticket, serial, ticket.due, now() + state_.rules->book.retention);
}

void ledger::end(ticket_serial serial, ticket_record& ticket, ticket_state state) {
  set_state(serial, ticket, state);
  ticket.ends = now();
  ticket.hall = {};
  for (const queue_id queue : ticket.queues) tickets_in_[queue].erase(serial);
  ticket.queues.clear();
  close_lease(serial);
  named_.has_ended(state_.tickets, serial);
}

void ledger::forget(ticket_serial serial) {
  ticket_record& ticket = state_.tickets.edit(serial);
  named_.remove(state_.tickets, serial);
  trim_feed(ticket.last_event);
  reschedule(deadline::kind::ticket, serial, ticket.due, never);
  state_.tickets.erase(serial);
}

}  // namespace greenroom
