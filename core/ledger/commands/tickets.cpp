#include <algorithm>

#include "core/ledger/commands/private_entry.hpp"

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

outcome check_players(const ledger_data& db, const create_ticket& asked,
                      std::span<const std::string_view> players) {
  for (const std::string_view player : players) {
    const ticket_serial live = db.tickets.of_player(player).live;
    if (live != ticket_serial{}) return refuse(refusal::player_busy, live);
    // A cooldown protects strangers, and a private hall has none.
    if (!asked.entry && db.cooldowns.left_for(player, db.now()))
      return refuse(refusal::on_cooldown);
  }
  return {};
}

/// A player's cancel bars the id to that player alone, or anyone could spoil another's ids.
outcome bar(ledger_data& db, const cancel_ticket& asked, ticket_serial earlier) {
  const std::string_view by = asked.by;
  if (earlier != ticket_serial{} && bars(db.tickets.at(earlier), {&by, 1})) {
    return refuse(refusal::unknown_ticket);
  }
  if (!by.empty() && is_for_backends(asked.id)) return refuse(refusal::unknown_ticket);
  if (db.is_at_max_tickets()) return refuse(refusal::overloaded);

  // A second player's cancel of the same id widens the bar to all.
  ticket_request barred{.id = asked.id};
  if (!asked.by.empty() && earlier == ticket_serial{}) barred.players.push_back({.id = asked.by});
  const ticket_serial serial =
      db.tickets.add({.body = ticket_body{barred}, .state = ticket_state::barred});
  db.tickets.set_due(serial, db.tickets.edit(serial), db.now() + db.book().retention);
  return refuse(refusal::unknown_ticket);
}

}  // namespace

outcome run(ledger_data& db, const create_ticket& asked) {
  const ticket_body::ids names = asked.body.names();
  db.tickets.expect(names.players);
  if (const ticket_serial known = db.holder_of(names.ticket); known != ticket_serial{}) {
    const ticket_record& holder = db.tickets.at(known);
    if (holder.state != ticket_state::barred) {
      return holder.body == asked.body ? outcome{.subject = known} : refuse(refusal::id_in_use);
    }
    if (bars(holder, names.players)) return refuse(refusal::id_in_use);
  }
  if (asked.rules_version != db.rules->version) return refuse(refusal::stale_rules);
  const auto in_force = [&](queue_id queue) {
    return number_of(queue) < db.nodes.queues().size() && db.nodes.queue(queue).in_force;
  };
  const bool has_code = asked.entry && !asked.entry->code.empty();
  if (names.players.empty() || has_repeats(names.players) || asked.queues.empty() != has_code ||
      has_repeats(asked.queues) || !std::ranges::all_of(asked.queues, in_force)) {
    return refuse(refusal::invalid_request);
  }
  if (const outcome verdict = check_players(db, asked, names.players); verdict.refused)
    return verdict;
  if (db.is_at_max_tickets() || db.is_at_max_ticket_mib() || db.journal.is_full) {
    return refuse(refusal::overloaded);
  }

  if (asked.entry) return enter_private_hall(db, asked);
  const auto is_at_limit = [&](queue_id queue) {
    return db.tickets.in_queue(queue).size() >= db.book().max_waiting;
  };
  if (std::ranges::any_of(asked.queues, is_at_limit)) return refuse(refusal::overloaded);

  const ticket_serial serial = add_ticket(db, asked, asked.queues);
  start_waiting(db, serial, db.tickets.edit(serial));
  for (const std::string_view player : names.players) free_kept_seat(db, player);
  return {.subject = serial, .is_new = true};
}

outcome run(ledger_data& db, const cancel_ticket& asked) {
  const ticket_serial known = db.holder_of(asked.id);
  if (known == ticket_serial{} || db.tickets.at(known).state == ticket_state::barred) {
    return bar(db, asked, known);
  }
  const ticket_record& ticket = db.tickets.at(known);
  if (!asked.by.empty() && !ticket.body.has_player(asked.by)) return refuse(refusal::forbidden);
  if (ticket.state == ticket_state::matched) return refuse(refusal::too_late, known);

  if (ticket.state == ticket_state::accepting) {
    decline(db, known, asked.by);
  } else if (must_stay(db, ticket)) {
    return refuse(refusal::too_early, known);
  } else if (!has_ended(ticket.state)) {
    withdraw(db, known, ticket_state::cancelled, {"cancelled", "The ticket was cancelled."});
  }
  return {.subject = known};
}

outcome run(ledger_data& db, const drop_ticket& asked) {
  if (!db.nodes.is_current(asked.queue, asked.epoch)) return refuse(refusal::stale_epoch);
  const ticket_record* ticket = db.tickets.find(asked.ticket);
  if (ticket == nullptr || !is_unclaimed(ticket->state) ||
      std::ranges::count(ticket->queues, asked.queue) == 0) {
    return refuse(refusal::ticket_taken, asked.ticket);
  }

  if (db.now() >= ticket->ends) {
    time_out(db, asked.ticket, asked.reason);
  } else {
    leave_queue(db, asked.ticket, asked.queue, asked.reason);
  }
  return {.subject = asked.ticket};
}

outcome run(ledger_data& db, const renew_lease& asked) {
  if (db.leases.find(asked.ticket) == nullptr) return refuse(refusal::unknown_ticket);
  db.leases.renew(asked.ticket, db.sender, asked.keep, db.now());
  return {.subject = asked.ticket};
}

}  // namespace greenroom
