#include <algorithm>
#include <utility>

#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {

bool must_stay(const ledger_data& db, const ticket_record& ticket) {
  if (ticket.hall == hall_id{}) return false;
  const hall_record& hall = db.halls.at(ticket.hall);
  // Counted from the ticket's creation, so that a merge does not start it anew.
  return !hall.room && db.now() < ticket.created + db.hall_mode_of(hall.queue)->hall.min_stay;
}

void vacate(ledger_data& db, hall_id id, ticket_serial serial) {
  const auto freed = std::erase_if(db.halls.edit(id).members, [&](const hall_member& member) {
    return member.ticket == serial;
  });
  if (freed > 0) announce(db, id);
}

void disband(ledger_data& db, hall_id id) {
  hall_record& hall = db.halls.edit(id);
  if (is_starting(db, hall)) release(db, db.tickets.at(hall.members.front().ticket).match);
  for (const ticket_serial serial : hall.tickets()) {
    ticket_record& ticket = db.tickets.edit(serial);
    ticket.hall = {};
    start_waiting(db, serial, ticket);
  }
  hall.members.clear();
  announce(db, id);
}

}  // namespace greenroom
