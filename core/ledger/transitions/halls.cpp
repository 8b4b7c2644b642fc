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

void keep_seats(ledger_data& db, hall_id id, match_id round) {
  hall_record& hall = db.halls.edit(id);
  for (hall_member& member : hall.members) {
    if (member.is_playing() || db.tickets.at(member.ticket).match != round) continue;
    db.halls.keep_seat(id, member, db.now() + db.hall_mode_of(hall.queue)->hall.away_timeout);
  }
  ++hall.room->round;
  hall.room->last_round = round;
  hall.room->active = db.now();
}

void free_kept_seat(ledger_data& db, std::string_view player) {
  const hall_id id = db.halls.take_kept_seat(player);
  if (id == hall_id{}) return;
  std::erase_if(db.halls.edit(id).members,
                [&](const hall_member& member) { return member.id == player; });
  announce(db, id);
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

void close_private_hall(ledger_data& db, hall_id id, const end_reason& reason) {
  hall_record& hall = db.halls.edit(id);
  const std::vector<ticket_serial> present = hall.tickets();
  for (const ticket_serial serial : present) {
    if (const match_id round = db.tickets.at(serial).match; round != match_id{}) release(db, round);
  }
  for (const hall_member& member : std::exchange(hall.members, {}))
    db.halls.take_kept_seat(member.id);
  announce(db, id);
  for (const ticket_serial serial : present) withdraw(db, serial, ticket_state::expired, reason);
}

void on_due(ledger_data& db, hall_table& halls) {
  const hall_id id = halls.first_due();
  const hall_record& hall = halls.at(id);
  if (hall.has_ended()) return halls.erase(id);
  const auto first_lapse = std::ranges::min_element(hall.members, {}, &hall_member::kept_until);
  if (first_lapse->is_playing()) return free_kept_seat(db, std::string{first_lapse->id});
  close_private_hall(db, id,
                     {"hall_idle", "Nobody came to the hall or started a round for too long."});
}

}  // namespace greenroom
