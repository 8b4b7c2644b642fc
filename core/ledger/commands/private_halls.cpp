#include "core/ledger/commands/hall_requests.hpp"
#include "core/ledger/groups.hpp"
#include "core/ledger/older_halls.hpp"

namespace greenroom {

outcome enter_private_hall(ledger_data& db, const create_ticket& asked) {
  const std::string& code = asked.entry->code;
  const hall_id id = code.empty() ? hall_id{} : db.halls.with_code(code);
  const hall_record* hall = code.empty() ? nullptr : db.halls.find(id);
  if (!code.empty()) {
    // The leader has typed it, wherever they stand in the party.
    const std::string player{asked.party && !asked.party->by.empty() ? asked.party->by
                                                                     : asked.body.player_id(0)};
    const outcome tried =
        try_code(db, {.player = player,
                      .short_code = code.size() < long_code_length ? code : "",
                      .is_right = hall != nullptr,
                      .is_member = hall != nullptr && hall->find(player) != nullptr,
                      .if_wrong = refusal::unknown_hall});
    if (tried.refused) return tried;
  } else if (db.hall_mode_of(asked.queues.front()) == nullptr) {
    return refuse(refusal::invalid_request);
  }
  if (older_formats::has_no_hall_actors(db.format)) return older_formats::enter_hall(db, id, asked);
  if (!db.limit_whose_share_is_used({}).empty()) return refuse(refusal::overloaded);
  const queue_id queue = hall != nullptr ? hall->queue : asked.queues.front();
  if (const outcome verdict = check_way_into(db, asked, queue); verdict.refused) return verdict;
  if (db.mode_of(queue)->one_match_at_a_time) {
    const outcome verdict = check_not_playing(db, asked.body.names().players, id);
    if (verdict.refused) return verdict;
  }
  return pass_to_hall(db, hall != nullptr ? id : next_id(db.last_private_hall), queue, asked);
}

std::optional<outcome> early_answer(const ledger_data& db, const start_round& asked) {
  const hall_record* hall = db.halls.find(asked.hall);
  if (hall == nullptr) return refuse(refusal::unknown_hall);
  if (hall->room && asked.round + 1 == hall->room->round &&
      db.matches.find(hall->room->last_round) != nullptr &&
      (asked.player == hall->room->last_starter ||
       (!hall->has_ended() && asked.player == hall->master()))) {
    return outcome{.subject = hall->room->last_round};
  }
  if (hall->has_ended()) return refuse(refusal::unknown_hall);
  if (!hall->room || asked.player != hall->master()) return refuse(refusal::not_master, asked.hall);
  if (asked.round != hall->room->round) return refuse(refusal::stale_hall, asked.hall);
  const std::vector<ticket_serial> seated = hall->tickets();
  if (seated.empty()) return refuse(refusal::too_early, asked.hall);
  for (const ticket_serial serial : seated) {
    // The round has been started, and awaits its server.
    const match_id round = db.tickets.at(serial).match;
    if (round != match_id{}) return outcome{.subject = round};
  }
  if (db.state_of(hall->queue) == queue_state::paused)
    return refuse(refusal::queue_paused, hall->queue);
  return std::nullopt;
}

outcome run(ledger_data& db, const start_round& asked) {
  if (const std::optional<outcome> known = early_answer(db, asked)) return *known;
  if (older_formats::has_no_hall_actors(db.format)) return older_formats::start_hall(db, asked);
  return pass_to_hall(db, asked.hall, db.halls.at(asked.hall).queue, asked);
}

outcome run(ledger_data& db, const change_hall& asked) {
  const hall_record* known = db.halls.find(asked.hall);
  if (known == nullptr || known->has_ended()) return refuse(refusal::unknown_hall);
  if (!known->room) return refuse(refusal::not_master, asked.hall);
  hall_record& hall = db.halls.edit(asked.hall);
  private_room& room = *hall.room;
  const bool has_new_settings = asked.settings && *asked.settings != room.settings;
  const bool has_new_master = asked.master && *asked.master != hall.master();
  const bool changes =
      has_new_settings || has_new_master || asked.locked.value_or(room.locked) != room.locked;
  const bool is_repeat =
      !changes && asked.master && has_handed_over(room, asked.player, *asked.master);
  if (asked.player != hall.master() && !is_repeat) return refuse(refusal::not_master, asked.hall);
  if (has_new_master && hall.find(*asked.master) == nullptr)
    return refuse(refusal::not_a_member, asked.hall);
  if (!changes) return {.subject = asked.hall};

  if (has_new_settings) {
    room.settings = *asked.settings;
    for (hall_member& member : hall.members) member.ready = false;
  }
  if (has_new_master) hand_over(room, asked.player, *asked.master);
  room.locked = asked.locked.value_or(room.locked);
  room.active = db.now();
  announce(db, asked.hall);
  return {.subject = asked.hall};
}

}  // namespace greenroom
