#include "core/ledger/groups.hpp"
#include "core/ledger/older_formats.hpp"
#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {

outcome seat_in_private_hall(ledger_data& db, hall_id id, const create_ticket& asked,
                             const hall_ruling& ruling) {
  const ticket_body::ids names = asked.body.names();
  for (const std::string_view player : names.players) {
    const ticket_serial earlier = db.tickets.live_of(player);
    if (earlier != ticket_serial{}) give_up_ticket(db, earlier);
  }
  const ticket_serial serial = add_ticket(db, asked, {});
  ticket_record& ticket = db.tickets.edit(serial);
  ticket.hall = id;
  set_state(db, serial, ticket, ticket_state::seated);

  hall_record& hall = db.halls.edit(id);
  for (std::size_t index = 0; const std::string_view player : names.players) {
    hall_member* member = find_member(hall.members, player);
    if (member != nullptr) {
      db.halls.take_kept_seat(player);
    } else {
      free_kept_seat(db, player);
      member = &hall.members.emplace_back(
          hall_member{{.id = std::string{player}, .joined = hall.version + 1}});
    }
    come_back(*member, db.now());
    member->match = {};
    member->ticket = serial;
    member->blocks = ruling.seats[index].blocks;
    member->idol = ruling.seats[index].idol;
    member->team = ruling.seats[index++].team;
  }
  hall.room->attributes.insert(ruling.attributes.begin(), ruling.attributes.end());
  hall.room->active = db.now();
  announce(db, id);
  return {.subject = serial, .is_new = true};
}

outcome begin_round(ledger_data& db, hall_id id, const std::string& starter, lineup players) {
  hall_record& hall = db.halls.edit(id);
  players.settings = hall.room->settings;
  const match_id round = next_id(db.last_round);
  add_claim(db, round, {.queue = hall.queue, .players = std::move(players)});
  hall.room->last_starter = starter;
  hall.room->active = db.now();
  reserve(db, round, {}) ? announce(db, id) : commit(db, round);
  return {.subject = round};
}

void keep_seats(ledger_data& db, hall_id id, match_id round) {
  hall_record& hall = db.halls.edit(id);
  const mode_rules& mode = *db.hall_mode_of(hall.queue);
  for (hall_member& member : hall.members) {
    if (!member.has_ticket() || db.tickets.at(member.ticket).match != round) continue;
    db.halls.keep_seat(id, member);
    if (older_formats::has_no_hall_actors(db.format)) {
      member.kept_until = db.now() + mode.hall.away_timeout;
      continue;
    }
    go_away(member, db.now(), mode.hall.away_timeout, awaits_results(db, mode));
    member.match = round;
    member.ready = false;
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

void withdraw_keeping_seats(ledger_data& db, ticket_serial serial, ticket_state state,
                            end_reason reason) {
  const ticket_record& ticket = db.tickets.at(serial);
  const hall_id id = ticket.hall;
  if (const match_id round = ticket.match; round != match_id{}) release(db, round, {&serial, 1});
  hall_record& hall = db.halls.edit(id);
  for (hall_member& member : hall.members) {
    if (member.ticket != serial) continue;
    db.halls.keep_seat(id, member);
    if (member.is_present())
      go_away(member, db.now(), db.hall_mode_of(hall.queue)->hall.away_timeout, false);
  }
  withdraw(db, serial, state, std::move(reason));
  announce(db, id);
}

bool is_abandoned(const ledger_data& db, ticket_serial serial) {
  const ticket_record& ticket = db.tickets.at(serial);
  return ticket.state == ticket_state::seated &&
         std::ranges::none_of(db.halls.at(ticket.hall).members, [&](const hall_member& member) {
           return member.ticket == serial && member.is_present();
         });
}

void give_up_ticket(ledger_data& db, ticket_serial serial) {
  withdraw_keeping_seats(
      db, serial, ticket_state::expired,
      {"lease_expired", "A player was away, and did not come back to this ticket."});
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
  hall_record& hall = halls.edit(id);
  if (hall.has_ended()) return halls.erase(id);
  if (const hall_member* lapsed = lapsed_member(hall.members, db.now())) {
    const std::string player = lapsed->id;
    if (lapsed->has_ticket()) give_up_ticket(db, lapsed->ticket);
    return free_kept_seat(db, player);
  }
  if (std::ranges::all_of(hall.members, &group_member::is_present)) {
    if (db.state_of(hall.queue) == queue_state::paused) {
      hall.room->active = db.now();
      return announce(db, id);
    }
    return close_private_hall(db, id, {"hall_idle", "Nothing happened in the hall for too long."});
  }
  pass_time_in(db, *hall.room, hall.members);
  announce(db, id);
}

}  // namespace greenroom
