#include <algorithm>
#include <utility>

#include "core/halls/private_hall.hpp"
#include "core/halls/share_code.hpp"
#include "core/ledger/commands/private_entry.hpp"
#include "core/matching/tickets/mode_attributes.hpp"

namespace greenroom {
namespace {

outcome seat_in_private(ledger_data& db, hall_id id, const create_ticket& asked,
                        const ticket_request& request, std::vector<hall_member> party) {
  const ticket_serial serial = add_ticket(db, asked, {});
  ticket_record& ticket = db.tickets.edit(serial);
  ticket.hall = id;
  set_state(db, serial, ticket, ticket_state::seated);

  hall_record& hall = db.halls.edit(id);
  for (hall_member& member : party) {
    member.ticket = serial;
    const auto kept = std::ranges::find(hall.members, member.id, &hall_member::id);
    if (kept != hall.members.end()) {
      db.halls.take_kept_seat(member.id);
      member.joined = kept->joined;
      *kept = std::move(member);
    } else {
      free_kept_seat(db, member.id);
      member.joined = hall.version + 1;
      hall.members.push_back(std::move(member));
    }
  }
  hall.room->attributes.merge(same_attributes(request, *db.hall_mode_of(hall.queue)));
  hall.room->active = db.now();
  announce(db, id);
  return {.subject = serial, .is_new = true};
}

outcome open_private_hall(ledger_data& db, const create_ticket& asked) {
  const mode_rules* mode = db.hall_mode_of(asked.queues.front());
  if (mode == nullptr) return refuse(refusal::invalid_request);
  hall_record hall{.queue = asked.queues.front(), .room = private_room{}};
  ticket_request request = asked.body.unpack();
  if (read_for_private_hall(request.mode, *mode, request)) return refuse(refusal::invalid_request);
  auto party = seats_for(request, hall, *mode);
  if (const refusal* why = std::get_if<refusal>(&party)) return refuse(*why);

  for (std::uint64_t attempt = 0;
       hall.room->code.empty() || db.halls.with_code(hall.room->code) != hall_id{};) {
    hall.room->code = make_share_code(asked.entry->entropy, attempt++, mode->hall.code_length);
  }
  const hall_id id = next_id(db.last_private_hall);
  db.halls.add(id, std::move(hall));
  return seat_in_private(db, id, asked, request,
                         std::get<std::vector<hall_member>>(std::move(party)));
}

outcome join_private_hall(ledger_data& db, const create_ticket& asked) {
  ticket_request request = asked.body.unpack();
  const std::string& player = request.players.front().id;
  const std::string& code = asked.entry->code;
  const guess_limits& limits = db.book().wrong_codes;
  const hall_id id = db.halls.with_code(code);
  const hall_record* hall = db.halls.find(id);

  // Past a limit a right code is refused like a wrong one, or the answer would tell them apart.
  const bool is_returning = hall != nullptr && hall->find(player) != nullptr;
  if (!is_returning && !db.wrong_codes.allows_try(player, code, limits, db.format)) {
    return refuse(refusal::rate_limited);
  }
  if (hall == nullptr) {
    return {.refused = refusal::unknown_hall,
            .is_new = db.wrong_codes.add(player, code, db.now() + limits.within, db.format)};
  }

  const mode_rules& mode = *db.hall_mode_of(hall->queue);
  if (read_for_private_hall(db.nodes.queue(hall->queue).name.mode, mode, request)) {
    return refuse(refusal::invalid_request, id);
  }
  auto party = seats_for(request, *hall, mode);
  if (const refusal* why = std::get_if<refusal>(&party)) return refuse(*why, id);
  return seat_in_private(db, id, asked, request,
                         std::get<std::vector<hall_member>>(std::move(party)));
}

}  // namespace

outcome enter_private_hall(ledger_data& db, const create_ticket& asked) {
  return asked.entry->code.empty() ? open_private_hall(db, asked) : join_private_hall(db, asked);
}

outcome run(ledger_data& db, const start_round& asked) {
  const hall_record* hall = db.halls.find(asked.hall);
  if (hall == nullptr) return refuse(refusal::unknown_hall);
  if (hall->room && asked.round + 1 == hall->room->round &&
      db.matches.find(hall->room->last_round) != nullptr &&
      (asked.player == hall->room->last_starter ||
       (!hall->has_ended() && asked.player == hall->master()))) {
    return {.subject = hall->room->last_round};
  }
  if (hall->has_ended()) return refuse(refusal::unknown_hall);
  if (!hall->room || asked.player != hall->master()) return refuse(refusal::not_master, asked.hall);
  if (asked.round != hall->room->round) return refuse(refusal::stale_hall, asked.hall);
  const std::vector<ticket_serial> present = hall->tickets();
  if (present.empty()) return refuse(refusal::too_early, asked.hall);
  for (const ticket_serial serial : present) {
    // The round has been started, and awaits its server.
    if (const match_id round = db.tickets.at(serial).match; round != match_id{}) {
      return {.subject = round};
    }
  }

  const queue_name& place = db.nodes.queue(hall->queue).name;
  const mode_rules& mode = *db.hall_mode_of(hall->queue);
  std::vector<std::pair<ticket_serial, ticket_request>> requests;
  requests.reserve(present.size());
  for (const ticket_serial serial : present) {
    ticket_waiting member = waiting_event(db, serial);
    add_kept_ratings(db, member, hall->queue);
    apply_attributes(place.mode, mode, requests.emplace_back(serial, member.request()).second);
  }
  const match_id round = next_id(db.last_round);
  add_claim(db, round,
            {.queue = hall->queue, .players = round_lineup(*hall, requests, place, mode)});
  private_room& room = *db.halls.edit(asked.hall).room;
  room.last_starter = asked.player;
  room.active = db.now();
  reserve(db, round, {}) ? announce(db, asked.hall) : commit(db, round);
  return {.subject = round};
}

}  // namespace greenroom
