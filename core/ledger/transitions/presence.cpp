#include <set>

#include "core/ledger/groups.hpp"
#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {
namespace {

bool waits_for_result_of(const ledger_data& db, match_id id) {
  const match_record* match = db.matches.find(id);
  return match != nullptr && match->awaits_result();
}

void go_away_from_party(ledger_data& db, const std::string& player) {
  const party_serial serial = db.parties.of_player(player);
  party_member& member = *find_member(db.parties.edit(serial).members, player);
  go_away(member, db.now(), db.book().parties.away_timeout, waits_for_result_of(db, member.match));
  announce(db, serial);
  // A ticket's own lease may be the longer one.
  const ticket_serial ticket = ticket_of(db, db.parties.at(serial));
  if (ticket == ticket_serial{} || db.is_in_private_hall(db.tickets.at(ticket))) return;
  const presence_lease& lease = db.presences.of(player)->in_party;
  lapse_ticket(db, ticket, player, lease.ends - lease.length);
}

void go_away_from_ticket(ledger_data& db, const std::string& player) {
  const ticket_serial serial = db.tickets.live_of(player);
  const ticket_record& ticket = db.tickets.at(serial);
  if (!db.is_in_private_hall(ticket)) {
    const presence_lease& lease = db.presences.of(player)->in_ticket;
    return lapse_ticket(db, serial, player, lease.ends - lease.length);
  }
  hall_record& hall = db.halls.edit(ticket.hall);
  go_away(*find_member(hall.members, player), db.now(),
          db.hall_mode_of(hall.queue)->hall.away_timeout, false);
  announce(db, ticket.hall);
}

}  // namespace

void set_presence(ledger_data& db, std::string_view player, presence_table::slot which,
                  presence_lease lease) {
  if (db.presences.set(player, which, lease)) db.changes.presences.emplace_back(player);
}

void on_due(ledger_data& db, presence_table& presences) {
  const presence_id id = presences.first_due();
  const std::string player = presences.at(id).player;
  presences.lapse(id) == &presence_record::in_party ? go_away_from_party(db, player)
                                                    : go_away_from_ticket(db, player);
}

void start_playing(ledger_data& db, ticket_serial serial, match_id match, bool waits_for_result) {
  if (db.parties.open().empty()) return;
  std::set<party_serial> changed;
  for (const std::string_view player : db.tickets.at(serial).body.names().players) {
    const party_serial party = db.parties.of_player(player);
    if (party == party_serial{}) continue;
    party_member& member = *find_member(db.parties.edit(party).members, player);
    member.match = match;
    member.ready = false;
    if (!member.is_present())
      go_away(member, db.now(), db.book().parties.away_timeout, waits_for_result);
    changed.insert(party);
  }
  for (const party_serial party : changed) announce(db, party);
}

void end_playing(ledger_data& db, match_id id, bool restarts, std::string_view player) {
  if (db.parties.open().empty() && !db.halls.keeps_seats()) return;
  std::set<party_serial> parties;
  std::set<hall_id> halls;
  const auto end_for = [&](std::string_view one) {
    if (const party_serial party = db.parties.of_player(one); party != party_serial{}) {
      party_member& member = *find_member(db.parties.edit(party).members, one);
      if (member.match == id) {
        stop_playing(member, db.now(), db.book().parties.away_timeout, restarts);
        if (!member.is_present()) parties.insert(party);
      }
    }
    const hall_id keeping = db.halls.keeping_seat_of(one);
    if (keeping == hall_id{} || db.halls.at(keeping).find(one)->match != id) return;
    hall_record& hall = db.halls.edit(keeping);
    stop_playing(*find_member(hall.members, one), db.now(),
                 db.hall_mode_of(hall.queue)->hall.away_timeout, restarts);
    if (restarts) hall.room->active = db.now();
    halls.insert(keeping);
  };
  if (player.empty()) {
    const match_record& match = db.matches.at(id);
    match.players->for_each_place(
        [&](const seat& taken, std::size_t /*team*/) { end_for(db.tickets.player_in(taken)); });
    // One who has left may have joined a party since.
    for (const departure& gone : match.departed) end_for(db.tickets.player_in(gone.was));
  } else {
    end_for(player);
  }
  for (const party_serial party : parties) announce(db, party);
  for (const hall_id hall : halls) announce(db, hall);
}

}  // namespace greenroom
