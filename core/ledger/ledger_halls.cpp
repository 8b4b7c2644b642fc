#include <algorithm>
#include <set>

#include "core/ledger/ledger.hpp"

namespace greenroom {
namespace {

/// A hall is not idle while a round is being played.
cluster_time next_deadline_of(const hall_record& hall, const hall_rules& rules) {
  const cluster_time first_lapse =
      std::ranges::min_element(hall.members, {}, &hall_member::kept_until)->kept_until;
  return first_lapse != never ? first_lapse : hall.room->active + rules.idle_timeout;
}

}  // namespace

outcome ledger::run(const remove_member& asked, incarnation /*sender*/) {
  const hall_record* hall = state_.halls.find(asked.hall);
  if (hall == nullptr) return refuse(refusal::unknown_hall);
  if (hall->has_ended()) return {.subject = asked.hall};
  const bool is_leaving = asked.player == asked.target;
  if (!is_leaving && (!hall->room || hall->master() != asked.player)) {
    return refuse(refusal::not_master, asked.hall);
  }
  const hall_member* target = hall->find(asked.target);
  if (target == nullptr) return {.subject = asked.hall};
  if (target->joined > asked.version) return refuse(refusal::stale_hall, asked.hall);

  if (target->is_playing()) {
    free_kept_seat(asked.target);
  } else if (state_.tickets.at(target->ticket).state == ticket_state::accepting) {
    decline(target->ticket, asked.target);
  } else if (must_stay(state_.tickets.at(target->ticket))) {
    return refuse(refusal::too_early, target->ticket);
  } else {
    withdraw(target->ticket, ticket_state::cancelled,
             is_leaving ? end_reason{"cancelled", "The player left the hall."}
                        : end_reason{"removed", "The hall's master removed the player."});
  }
  return {.subject = asked.hall};
}

const mode_rules* ledger::hall_mode_of(queue_id queue) const {
  const placed_queue& placed = nodes().queue(queue);
  if (!placed.in_force) return nullptr;
  const mode_rules& mode = state_.rules->book.modes.at(placed.name.mode);
  return mode.kind == mode_kind::hall ? &mode : nullptr;
}

bool ledger::must_stay(const ticket_record& ticket) const {
  if (ticket.hall == hall_id{}) return false;
  const hall_record& hall = state_.halls.at(ticket.hall);
  // Counted from the ticket's creation, so that a merge does not start it anew.
  return !hall.room && now() < ticket.created + hall_mode_of(hall.queue)->hall.min_stay;
}

void ledger::vacate(hall_id id, ticket_serial serial) {
  const auto freed = std::erase_if(state_.halls.edit(id).members, [&](const hall_member& member) {
    return member.ticket == serial;
  });
  if (freed > 0) announce(id);
}

void ledger::announce(hall_id id) {
  hall_record& hall = state_.halls.edit(id);
  ++hall.version;
  changes_.halls.push_back(id);
  absorb(number_of(id));
  absorb(hall.members.size());

  std::set<queue_id> listeners{hall.queue};
  for (const ticket_serial serial : hall.tickets()) {
    ticket_record& ticket = state_.tickets.edit(serial);
    ++ticket.version;
    changes_.tickets.push_back(serial);
    listeners.insert(ticket.queues.begin(), ticket.queues.end());
  }
  if (!hall.room) {
    for (const queue_id queue : listeners)
      changes_.events.push_back({queue, hall_event(id, queue)});
  }

  if (hall.has_ended()) {
    --open_halls_;
    if (hall.room) codes_.erase(hall.room->code);
    private_halls_.erase(id);
    hall.members.shrink_to_fit();
    reschedule(deadline::kind::hall, id, hall.due, now() + state_.rules->book.retention);
  } else if (hall.room) {
    reschedule(deadline::kind::hall, id, hall.due,
               next_deadline_of(hall, hall_mode_of(hall.queue)->hall));
  }
}

void ledger::review_halls() {
  for (auto id = state_.halls.after({}); id; id = state_.halls.after(*id)) {
    const hall_record& hall = state_.halls.at(*id);
    if (hall.has_ended()) continue;
    const mode_rules* mode = hall_mode_of(hall.queue);
    if (!hall.room) {
      // The new rules may keep these members apart, so its queue seats them afresh.
      disband(*id);
    } else if (mode == nullptr || hall.members.size() > mode->hall.size) {
      close_private_hall(*id, {"rules_changed", "The rules have changed, and have no such hall."});
    }
  }
}

void ledger::meet_hall_deadline(hall_id id) {
  hall_record& hall = state_.halls.edit(id);
  if (hall.has_ended()) {
    reschedule(deadline::kind::hall, id, hall.due, never);
    return state_.halls.erase(id);
  }
  const auto first_lapse = std::ranges::min_element(hall.members, {}, &hall_member::kept_until);
  if (first_lapse->is_playing()) return free_kept_seat(std::string{first_lapse->id});
  close_private_hall(id, {"hall_idle", "Nobody came to the hall or started a round for too long."});
}

}  // namespace greenroom
