#include <algorithm>
#include <set>
#include <utility>

#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {
namespace {

/// A hall is not idle while a round is being played.
cluster_time next_deadline_of(const hall_record& hall, const hall_rules& rules) {
  const cluster_time first_lapse =
      std::ranges::min_element(hall.members, {}, &hall_member::kept_until)->kept_until;
  return first_lapse != never ? first_lapse : hall.room->active + rules.idle_timeout;
}

event_id add_event(ledger_data& db, event_record event) {
  event.at = db.now();
  db.add_to_digest(number_of(event.kind));
  return db.events.add(std::move(event));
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
  if (!hall.room) {
    for (const queue_id queue : listeners)
      db.changes.events.push_back({queue, hall_event(db, id, queue)});
  }

  if (hall.has_ended()) {
    db.halls.end(id, db.now() + db.book().retention);
  } else if (hall.room) {
    db.halls.set_due(id, hall, next_deadline_of(hall, db.hall_mode_of(hall.queue)->hall));
  }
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

void report_unused(ledger_data& db, match_id id, queue_id queue,
                   const std::optional<game_server>& server) {
  if (number_of(queue) >= db.nodes.queues().size()) return;
  auto details = std::make_shared<event_details>(event_details{.queue = queue});
  if (server) details->server = std::make_shared<game_server>(*server);
  add_event(db, {.kind = event_kind::server_unused, .match = id, .details = std::move(details)});
}

}  // namespace greenroom
