#include <algorithm>
#include <utility>

#include "core/halls/private_hall.hpp"
#include "core/halls/share_code.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {

outcome ledger::open_private_hall(const create_ticket& asked) {
  const mode_rules* mode = hall_mode_of(asked.queues.front());
  if (mode == nullptr) return refuse(refusal::invalid_request);
  hall_record hall{.queue = asked.queues.front(), .room = private_room{}};
  const ticket_request request = asked.body.unpack();
  auto party = seats_for(request, hall, *mode);
  if (const refusal* why = std::get_if<refusal>(&party)) return refuse(*why);

  for (std::uint64_t attempt = 0; hall.room->code.empty() || codes_.contains(hall.room->code);) {
    hall.room->code = make_share_code(asked.entry->entropy, attempt++, mode->hall.code_length);
  }
  const hall_id id = next_id(state_.last_private_hall);
  index_private_hall(id, state_.halls.insert(id, std::move(hall)));
  ++open_halls_;
  return seat_in_private(id, asked, std::get<std::vector<hall_member>>(std::move(party)));
}

outcome ledger::join_private_hall(const create_ticket& asked) {
  const ticket_request request = asked.body.unpack();
  const std::string& player = request.players.front().id;
  const auto found = codes_.find(asked.entry->code);
  const hall_record* hall = found == codes_.end() ? nullptr : &state_.halls.at(found->second);

  // Past a limit a right code is refused like a wrong one, or the answer would tell them apart.
  const bool is_returning = hall != nullptr && hall->find(player) != nullptr;
  if (!is_returning && is_out_of_guesses(player, asked.entry->code)) {
    return refuse(refusal::rate_limited);
  }
  if (hall == nullptr) return refuse_wrong_code(player, asked.entry->code);

  auto party = seats_for(request, *hall, *hall_mode_of(hall->queue));
  if (const refusal* why = std::get_if<refusal>(&party)) return refuse(*why, found->second);
  return seat_in_private(found->second, asked,
                         std::get<std::vector<hall_member>>(std::move(party)));
}

outcome ledger::seat_in_private(hall_id id, const create_ticket& asked,
                                std::vector<hall_member> party) {
  const ticket_serial serial = add_ticket(asked, {});
  ticket_record& ticket = state_.tickets.edit(serial);
  ticket.hall = id;
  set_state(serial, ticket, ticket_state::seated);

  hall_record& hall = state_.halls.edit(id);
  for (hall_member& member : party) {
    member.ticket = serial;
    const auto kept = std::ranges::find(hall.members, member.id, &hall_member::id);
    if (kept != hall.members.end()) {
      kept_seats_.erase(member.id);
      member.joined = kept->joined;
      *kept = std::move(member);
    } else {
      free_kept_seat(member.id);
      member.joined = hall.version + 1;
      hall.members.push_back(std::move(member));
    }
  }
  hall.room->attributes.merge(same_attributes(asked.body.unpack(), *hall_mode_of(hall.queue)));
  hall.room->active = now();
  announce(id);
  return {.subject = serial, .is_new = true};
}

outcome ledger::run(const start_round& asked, incarnation /*sender*/) {
  const hall_record* hall = state_.halls.find(asked.hall);
  if (hall == nullptr) return refuse(refusal::unknown_hall);
  if (hall->room && asked.round + 1 == hall->room->round &&
      state_.matches.find(hall->room->last_round) != nullptr &&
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
    if (const match_id round = state_.tickets.at(serial).match; round != match_id{}) {
      return {.subject = round};
    }
  }

  std::vector<std::pair<ticket_serial, ticket_request>> requests;
  requests.reserve(present.size());
  for (const ticket_serial serial : present) {
    ticket_waiting member = waiting_event(serial);
    add_kept_ratings(member, hall->queue);
    requests.emplace_back(serial, member.request());
  }
  const queue_name& place = nodes().queue(hall->queue).name;
  const match_id round = next_id(state_.last_round);
  add_claim(round, {.queue = hall->queue,
                    .players = round_lineup(*hall, requests, place, *hall_mode_of(hall->queue))});
  private_room& room = *state_.halls.edit(asked.hall).room;
  room.last_starter = asked.player;
  room.active = now();
  reserve(round, {}) ? announce(asked.hall) : commit(round);
  return {.subject = round};
}

void ledger::index_private_hall(hall_id id, const hall_record& hall) {
  codes_.emplace(hall.room->code, id);
  private_halls_.insert(id);
  for (const hall_member& member : hall.members) {
    if (member.is_playing()) kept_seats_.emplace(member.id, id);
  }
}

void ledger::keep_seats(hall_id id, match_id round) {
  hall_record& hall = state_.halls.edit(id);
  for (hall_member& member : hall.members) {
    if (member.is_playing() || state_.tickets.at(member.ticket).match != round) continue;
    member.ticket = {};
    member.kept_until = now() + hall_mode_of(hall.queue)->hall.away_timeout;
    kept_seats_.emplace(member.id, id);
  }
  ++hall.room->round;
  hall.room->last_round = round;
  hall.room->active = now();
}

void ledger::free_kept_seat(const std::string& player) {
  const auto kept = kept_seats_.extract(player);
  if (kept.empty()) return;
  std::erase_if(state_.halls.edit(kept.mapped()).members,
                [&](const hall_member& member) { return member.id == player; });
  announce(kept.mapped());
}

void ledger::close_private_hall(hall_id id, const end_reason& reason) {
  hall_record& hall = state_.halls.edit(id);
  const std::vector<ticket_serial> present = hall.tickets();
  for (const ticket_serial serial : present) {
    if (const match_id round = state_.tickets.at(serial).match; round != match_id{}) release(round);
  }
  for (const hall_member& member : std::exchange(hall.members, {})) kept_seats_.erase(member.id);
  announce(id);
  for (const ticket_serial serial : present) withdraw(serial, ticket_state::expired, reason);
}

std::vector<hall_id> ledger::some_private_halls(std::size_t most) const {
  std::vector<hall_id> halls;
  auto place = private_halls_.upper_bound(state_.last_private_hall);
  while (halls.size() < std::min(most, private_halls_.size())) {
    if (place == private_halls_.begin()) place = private_halls_.end();
    halls.push_back(*--place);
  }
  return halls;
}

}  // namespace greenroom
