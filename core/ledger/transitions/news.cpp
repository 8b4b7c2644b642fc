#include <algorithm>
#include <set>
#include <utility>

#include "core/ledger/groups.hpp"
#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {
namespace {

/// A hall is not idle while it keeps a seat for somebody.
cluster_time next_deadline_of(const ledger_data& db, const hall_record& hall) {
  const auto is_here = [](const hall_member& member) {
    return member.has_ticket() && member.is_present();
  };
  if (!std::ranges::all_of(hall.members, is_here))
    return next_change_in(db, *hall.room, hall.members);
  return hall.room->active + db.hall_mode_of(hall.queue)->hall.idle_timeout;
}

event_id add_event(ledger_data& db, event_record event) {
  event.at = db.now();
  event.date = db.date;
  db.add_to_digest(number_of(event.kind));
  const bool is_act = event.details && event.details->act;
  const event_id id = db.events.add(std::move(event));
  if (is_act) db.changes.acts.push_back(id);
  return id;
}

}  // namespace

void announce(ledger_data& db, hall_id id) {
  hall_record& hall = db.halls.edit(id);
  ++hall.version;
  db.changes.halls.push_back(id);
  db.add_to_digest(number_of(id));
  db.add_to_digest(hall.members.size());

  std::set<queue_id> listeners{hall.queue};
  for (const ticket_serial serial : hall.tickets()) {
    ticket_record& ticket = db.tickets.edit(serial);
    ++ticket.version;
    db.changes.tickets.push_back(serial);
    listeners.insert(ticket.queues.begin(), ticket.queues.end());
  }
  if (hall.has_ended()) {
    db.halls.end(id, db.now() + db.book().retention);
    refuse_requests(db, id);
  } else if (hall.room) {
    forget_lost_leader(*hall.room, hall.members);
    db.halls.set_due(id, hall, next_deadline_of(db, hall));
  }
  for (const queue_id queue : listeners)
    db.changes.events.push_back({queue, hall_event(db, id, queue)});
}

void announce(ledger_data& db, party_serial serial) {
  party_record& party = db.parties.edit(serial);
  ++party.version;
  db.changes.parties.push_back(serial);
  db.add_to_digest(number_of(serial));
  db.add_to_digest(party.members.size());
  forget_lost_leader(party, party.members);
  db.parties.settle(serial, party.has_ended() ? db.now() + db.book().retention
                                              : std::min(next_change_in(db, party, party.members),
                                                         db.now() + longest_idle_party));
}

void announce(ledger_data& db, match_id id, event_kind what,
              std::shared_ptr<event_details> details) {
  match_record& match = db.matches.edit(id);
  ++match.version;
  db.changes.matches.push_back(id);
  match.last_event = add_event(db, {.kind = what, .match = id, .details = std::move(details)});
}

void publish(ledger_data& db, event_kind what, ticket_serial serial, ticket_record& ticket,
             match_id about, std::shared_ptr<event_details> details) {
  ticket.last_event = add_event(db, {.kind = what,
                                     .ticket = serial,
                                     .match = about,
                                     .previous = ticket.last_event,
                                     .details = std::move(details)});
}

void report_act(ledger_data& db, event_kind what, event_details details, match_id about) {
  add_event(db, {.kind = what,
                 .match = about,
                 .details = std::make_shared<event_details>(std::move(details))});
}

void report_unused(ledger_data& db, match_id id, queue_id queue,
                   const std::optional<game_server>& server) {
  if (number_of(queue) >= db.nodes.queues().size()) return;
  auto details = std::make_shared<event_details>(event_details{.queue = queue});
  if (server) details->server = std::make_shared<game_server>(*server);
  add_event(db, {.kind = event_kind::server_unused, .match = id, .details = std::move(details)});
}

}  // namespace greenroom
