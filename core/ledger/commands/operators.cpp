#include <set>

#include "core/ledger/transitions/transitions.hpp"
#include "messages/erasure.hpp"

namespace greenroom {
namespace {

/// The same act within this time is taken for a repeat of the request.
constexpr duration repeats_within = 30s;

std::shared_ptr<operator_act> act_of(operator_act act) {
  return std::make_shared<operator_act>(std::move(act));
}

/// Each queue that the command is for, with the status that it has now.
std::map<queue_id, queue_status> statuses_under(const ledger_data& db,
                                                const set_queue_state& asked) {
  std::map<queue_id, queue_status> statuses;
  for (const auto& [name, queue] : db.rules->queues) {
    if (name.mode == asked.mode && (asked.region.empty() || name.region == asked.region)) {
      statuses.emplace(queue, db.status_of_queue(queue));
    }
  }
  return statuses;
}

void store_status(ledger_data& db, const set_queue_state& asked,
                  const std::map<queue_id, queue_status>& before) {
  queue_status status{asked.state, asked.message, db.now()};
  for (const auto& [queue, earlier] : before) {
    if (earlier.state == asked.state) status.since = std::min(status.since, earlier.since);
  }
  if (asked.region.empty()) {
    std::erase_if(db.queue_statuses,
                  [&](const auto& entry) { return entry.first.mode == asked.mode; });
  }
  const bool says_nothing = asked.state == queue_state::open && asked.message.empty() &&
                            !db.queue_statuses.contains({asked.mode, ""});
  says_nothing ? void(db.queue_statuses.erase({asked.mode, asked.region}))
               : void(db.queue_statuses[{asked.mode, asked.region}] = status);
}

/// The queues whose tickets are affected, with their statuses until now. The end of a pause takes
/// in every paused queue, since a ticket may be in several and has lost the time only once.
std::map<queue_id, queue_status> with_other_pauses(const ledger_data& db,
                                                   std::map<queue_id, queue_status> changed) {
  const auto is_paused = [](const auto& entry) {
    return entry.second.state == queue_state::paused;
  };
  if (std::ranges::none_of(changed, is_paused)) return changed;
  changed.merge(paused_queues(db));
  return changed;
}

/// Their tickets' other queues start afresh too, since the tickets' timeouts have changed.
void restart_queues(ledger_data& db, const std::map<queue_id, queue_status>& changed) {
  std::set<queue_id> queues;
  for (const auto& [queue, before] : changed) {
    queues.insert(queue);
    for (const ticket_serial serial : db.tickets.in_queue(queue)) {
      const queue_list& all = db.tickets.at(serial).queues;
      queues.insert(all.begin(), all.end());
    }
  }
  for (const queue_id queue : queues) db.nodes.start_new_epoch(queue);
  db.changes.placement = true;
}

void empty_closed_queue(ledger_data& db, queue_id queue, const std::string& message) {
  const end_reason reason{"queue_closed", message.empty() ? "The queue has been closed." : message};
  for (const hall_id id : absl::btree_set<hall_id>{db.halls.open()}) {
    const hall_record& hall = db.halls.at(id);
    if (hall.queue == queue) hall.room ? close_private_hall(db, id, reason) : disband(db, id);
  }
  const absl::btree_set<ticket_serial>& tickets = db.tickets.in_queue(queue);
  while (!tickets.empty()) leave_queue(db, *tickets.begin(), queue, reason);
}

void unseat(ledger_data& db, const ban_record& ban, end_reason reason) {
  const auto is_covered = [&](queue_id queue) {
    return ban.covers(db.nodes.queue(queue).name.mode);
  };
  const ticket_serial serial = db.tickets.live_of(ban.player);
  if (const ticket_record* ticket = db.tickets.find(serial)) {
    if (db.is_in_private_hall(*ticket) && is_covered(db.halls.at(ticket->hall).queue)) {
      withdraw_keeping_seats(db, serial, ticket_state::cancelled, std::move(reason));
    } else if (std::ranges::any_of(ticket->queues, is_covered)) {
      withdraw(db, serial, ticket_state::cancelled, std::move(reason));
    }
  }
  const hall_id hall = db.halls.keeping_seat_of(ban.player);
  if (hall != hall_id{} && is_covered(db.halls.at(hall).queue)) free_kept_seat(db, ban.player);
  const party_serial party = db.parties.of_player(ban.player);
  if (party != party_serial{} && ban.terms.modes.empty()) leave_party(db, party, ban.player);
}

}  // namespace

outcome run(ledger_data& db, const set_queue_state& asked) {
  std::map<queue_id, queue_status> changed = statuses_under(db, asked);
  if (changed.empty() || asked.state > queue_state::closed) return refuse(refusal::invalid_request);
  const bool is_news = std::ranges::any_of(changed, [&](const auto& entry) {
    return entry.second.state != asked.state || entry.second.message != asked.message;
  });
  store_status(db, asked, changed);
  if (!is_news) return {};
  constexpr std::array kinds{event_kind::queue_opened, event_kind::queue_paused,
                             event_kind::queue_closed};
  report_act(db, kinds.at(number_of(asked.state)),
             {.act = act_of({asked.by, asked.mode, asked.region, asked.message})});

  std::erase_if(changed, [&](const auto& entry) { return entry.second.state == asked.state; });
  for (const match_id claim : absl::btree_set<match_id>{db.matches.forming()}) {
    if (changed.contains(db.matches.at(claim).queue)) release(db, claim);
  }
  const std::map<queue_id, queue_status> affected = with_other_pauses(db, changed);
  extend_timeouts(db, affected);
  restart_queues(db, affected);
  if (asked.state != queue_state::closed) return {};
  for (const auto& [queue, before] : changed) empty_closed_queue(db, queue, asked.message);
  return {};
}

outcome run(ledger_data& db, const set_ban& asked) {
  if (!asked.terms) {
    if (db.bans.lift(asked.player))
      report_act(db, event_kind::player_unbanned,
                 {.player = asked.player, .act = act_of({asked.by})});
    return {};
  }
  const auto is_known = [&](const std::string& mode) { return db.book().modes.contains(mode); };
  if (!std::ranges::all_of(asked.terms->modes, is_known) || asked.terms->length > longest_span) {
    return refuse(refusal::invalid_request);
  }
  if (const ban_record* before = db.bans.of(asked.player);
      before != nullptr && before->terms == *asked.terms) {
    if (before->due == never || db.now() < before->since + repeats_within) return {};
  }
  const ban_record& ban = db.bans.impose(asked.player, *asked.terms, db.now());
  report_act(db, event_kind::player_banned,
             {.player = asked.player, .act = act_of({.by = asked.by, .ban = asked.terms})});
  unseat(db, ban, {"banned", "A player of the ticket has been banned."});
  return {};
}

outcome run(ledger_data& db, const set_cooldown& asked) {
  const std::optional<duration> left = db.cooldowns.left_for(asked.player, db.now());
  event_details details{
      .player = asked.player, .cooldown = asked.length, .act = act_of({asked.by})};
  if (asked.length == duration::zero()) {
    db.cooldowns.lift(asked.player);
    if (left) report_act(db, event_kind::cooldown_lifted, std::move(details));
  } else if (!db.cooldowns.has_just_been_set(asked.player, asked.length,
                                             db.now() - repeats_within)) {
    db.cooldowns.set(asked.player, asked.length, db.now());
    report_act(db, event_kind::cooldown_started, std::move(details));
  }
  return {};
}

outcome run(ledger_data& db, const erase_player& asked) {
  const std::string& player = asked.player;
  if (player.empty()) return refuse(refusal::invalid_request);
  // The sweep comes to the ticket that ends here, once its followers have been told.
  const end_reason erased{.code = "erased"};
  unseat(db, {.player = player}, *without_details(&erased));
  for (const ticket_serial serial : db.tickets.matched_tickets_of(player))
    erase_from_match(db, serial, player);
  for (const auto& [name, queue] : db.rules->queues)
    db.changes.events.push_back({queue, erasure_notice{player}});
  db.ratings.forget(player);
  db.meetings.forget(player);
  db.leavers.forget(player);
  db.cooldowns.lift(player);
  db.bans.lift(player);
  report_act(db, event_kind::player_erased, {.act = act_of({asked.by})});
  db.erasures.add(db.events.last(), {player, db.tickets.rows().last}, db.now());
  return {};
}

}  // namespace greenroom
