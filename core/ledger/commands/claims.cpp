#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "core/ledger/commands/hall_requests.hpp"
#include "core/ledger/older_formats.hpp"

namespace greenroom {
namespace {

/// Only the members of a private hall watch, or split up.
bool keeps_parties_together(const lineup& players) {
  std::size_t runs = 0;
  ticket_serial last{};
  players.for_each_place([&](const seat& taken, std::size_t /*team*/) {
    runs += std::exchange(last, taken.ticket) != taken.ticket ? 1 : 0;
  });
  return players.spectators.empty() && runs == players.tickets().size();
}

bool is_whole_hall(const ledger_data& db, const proposal& proposed) {
  const hall_record* hall = db.halls.find(*proposed.hall);
  if (hall == nullptr || hall->queue != proposed.queue || proposed.players.teams.size() != 1) {
    return false;
  }
  const team_lineup& team = proposed.players.teams.front();
  const auto agree = [&](const seat& taken, const hall_member& member) {
    return taken.ticket == member.ticket && taken.idol == member.idol;
  };
  return std::ranges::equal(team.seats, hall->members, agree) &&
         team.seats.size() + team.bots <= db.hall_mode_of(hall->queue)->hall.size;
}

outcome check_backfill(const ledger_data& db, const proposal& proposed) {
  if (!proposed.backfill) return {};
  const auto& [id, roster_version] = *proposed.backfill;
  const backfill_record* backfill = db.backfills.find(id);
  if (backfill == nullptr || !backfill->open || backfill->roster_version != roster_version ||
      db.matches.at(id).queue != proposed.queue || db.server_leases.has_lapsed(id)) {
    return refuse(refusal::stale_match, id);
  }

  const lineup roster = roster_of(db, id);
  if (proposed.hall || proposed.players.teams.size() != roster.teams.size()) {
    return refuse(refusal::invalid_request);
  }
  std::set<std::string_view> players;
  for (std::size_t team = 0; team < roster.teams.size(); ++team) {
    std::size_t taken = 0;
    for (const lineup* part : {&roster, &proposed.players}) {
      for (const seat& one : part->teams[team].seats) {
        if (++taken > backfill->seats[team] || !players.insert(db.tickets.player_in(one)).second) {
          return refuse(refusal::invalid_request);
        }
        const leaver_record* before = db.leavers.from(id, db.tickets.player_in(one));
        if (part != &roster && before != nullptr && (before->is_barred || before->team != team))
          return refuse(refusal::stale_match, id);
      }
    }
  }
  return {};
}

/// False if there is nobody to ask, because all have lately accepted a match that got no server.
bool open_check(ledger_data& db, const claim_tickets& asked, duration length) {
  const std::vector<const seat*> seats = asked.proposed.players.seats();
  const auto has_accepted = [&](const seat* taken) {
    return db.acceptances.stands(taken->ticket, db.now());
  };
  if (std::ranges::all_of(seats, has_accepted)) return false;
  db.checks.open(asked.match, seats.size(), asked.hold);
  for (std::size_t index = 0; index < seats.size(); ++index) {
    if (has_accepted(seats[index])) db.checks.accept(asked.match, index);
  }
  db.matches.set_due(asked.match, db.matches.edit(asked.match), db.now() + length);
  mark_tickets(db, asked.match, ticket_state::accepting);
  return true;
}

}  // namespace

bool is_sound_lineup(const ledger_data& db, const lineup& players) {
  using places = absl::InlinedVector<std::pair<ticket_serial, std::size_t>, 16>;
  places seated;
  bool are_finite = true;
  players.for_each_place([&](const seat& taken, std::size_t /*team*/) {
    seated.emplace_back(taken.ticket, taken.player);
    are_finite = are_finite && std::isfinite(taken.rating.value_or(0));
  });
  places expected;
  for (const ticket_serial serial : players.tickets()) {
    const std::size_t party = db.tickets.at(serial).body.names().players.size();
    for (std::size_t player = 0; player < party; ++player) expected.emplace_back(serial, player);
  }
  std::ranges::sort(seated);
  std::ranges::sort(expected);
  return are_finite && !seated.empty() && seated == expected;
}

outcome run(ledger_data& db, const claim_tickets& asked) {
  const proposal& proposed = asked.proposed;
  if (!db.nodes.is_current(proposed.queue, proposed.epoch)) return refuse(refusal::stale_epoch);
  const ticket_state free = proposed.hall ? ticket_state::seated : ticket_state::waiting;
  for (const ticket_serial serial : proposed.players.tickets()) {
    const ticket_record* ticket = db.tickets.find(serial);
    if (ticket == nullptr || ticket->state != free || ticket->is_suspended ||
        std::ranges::count(ticket->queues, proposed.queue) == 0) {
      return refuse(refusal::ticket_taken, serial);
    }
  }
  if (asked.match == match_id{} || db.matches.find(asked.match) != nullptr ||
      !keeps_parties_together(proposed.players) || !is_sound_lineup(db, proposed.players)) {
    return refuse(refusal::invalid_request);
  }
  if (proposed.hall && !is_whole_hall(db, proposed)) return refuse(refusal::stale_hall);
  if (const outcome verdict = check_backfill(db, proposed); verdict.refused) return verdict;

  add_claim(db, asked.match, proposed);
  const duration length = db.mode_of(proposed.queue)->ready_check;
  const bool has_check = length > duration::zero();
  const bool is_asked = has_check && open_check(db, asked, length);
  const bool needs_more = is_asked || reserve(db, asked.match, asked.hold);
  if (proposed.hall) announce(db, *proposed.hall);
  if (proposed.backfill) {
    db.backfills.edit(proposed.backfill->match).claims.push_back(asked.match);
    offer_seats(db, proposed.backfill->match);
  }
  // Where there is a ready check, no coordinator commits a match that needs no server.
  if (has_check && !needs_more) commit(db, asked.match);
  return {.subject = asked.match, .is_new = true};
}

outcome run(ledger_data& db, const answer_check& asked) {
  const std::optional<ticket_serial> serial = db.find_ticket(asked.ticket);
  if (!serial) return refuse(refusal::unknown_ticket);
  const ticket_record& ticket = db.tickets.at(*serial);
  if (!ticket.body.has_player(asked.player)) {
    return refuse(refusal::forbidden);
  }
  if (ticket.state != ticket_state::accepting) {
    const bool is_repeat = ticket.match == asked.match && asked.match != match_id{} &&
                           asked.accept == (ticket.state != ticket_state::cancelled);
    return is_repeat ? outcome{.subject = *serial} : refuse(refusal::stale_match, *serial);
  }
  const match_id id = ticket.match;
  const match_record& claim = db.matches.at(id);
  if (claim.offered_as(id) != asked.match) return refuse(refusal::stale_match, *serial);
  if (!asked.accept) {
    decline(db, *serial, asked.player);
    return {.subject = *serial};
  }

  const std::vector<const seat*> seats = claim.players->seats();
  const auto own = std::ranges::find_if(seats, [&](const seat* taken) {
    return taken->ticket == *serial && db.tickets.player_in(*taken) == asked.player;
  });
  if (!db.checks.accept(id, own - seats.begin())) return {.subject = *serial};
  if (const check_record& check = db.checks.at(id); check.accepted_count() < seats.size()) {
    // Every ticket shows how many have accepted.
    for (const ticket_serial each : claim.players->tickets()) {
      set_state(db, each, db.tickets.edit(each), ticket_state::accepting);
    }
  } else {
    const duration hold = check.hold;
    db.checks.erase(id);
    db.quality.ready_check_ended(claim.queue, true, db.now());
    if (!reserve(db, id, hold)) commit(db, id);
  }
  return {.subject = *serial};
}

outcome run(ledger_data& db, const commit_match& asked) {
  const match_record* match = db.matches.find(asked.match);
  if (match == nullptr || match->state != match_state::forming) {
    // A claim that was released has been reported already, though without its server's name.
    const bool is_repeat = match == nullptr ? asked.is_resent
                                            : match->server && asked.server &&
                                                  match->server->is_same_as(*asked.server);
    if (asked.server && !is_repeat) report_unused(db, asked.match, asked.queue, asked.server);
    return match == nullptr ? refuse(refusal::unknown_match) : outcome{.subject = asked.match};
  }
  if (db.checks.find(asked.match) != nullptr || match->awaits_server != asked.server.has_value()) {
    return refuse(refusal::too_early, asked.match);
  }

  if (asked.server) {
    db.shortages.erase(match->queue);
    db.quality.allocation_ended(match->queue, true, db.now());
    db.matches.edit(asked.match).server = std::make_shared<game_server>(*asked.server);
    stop_awaiting_server(db, asked.match);
    if (asked.may_have_another) report_unused(db, asked.match, asked.queue, std::nullopt);
  }
  commit(db, asked.match);
  return {.subject = asked.match, .is_new = true};
}

outcome run(ledger_data& db, const release_claim& asked) {
  const match_record* match = db.matches.find(asked.match);
  if (match != nullptr && match->state != match_state::forming) {
    return refuse(refusal::too_late, asked.match);
  }
  // If the queue has moved since, even there and back, another owner may have made a call.
  const auto is_elsewhere = [&](const placed_queue& queue) {
    return queue.owner != db.sender || (asked.epoch != queue_epoch{} && queue.epoch != asked.epoch);
  };
  const bool has_moved =
      match != nullptr && match->awaits_server && is_elsewhere(db.nodes.queue(match->queue));
  if (asked.may_have_server || has_moved) {
    report_unused(db, asked.match, has_moved ? match->queue : asked.queue, std::nullopt);
  }
  if (match == nullptr) return {};

  if (match->awaits_server) {
    server_shortage& shortage = db.shortages[match->queue];
    shortage = {shortage.failures + 1, db.now(), shortage.failures == 0 ? db.date : shortage.began,
                asked.why};
    db.quality.allocation_ended(match->queue, false, db.now());
    if (db.mode_of(match->queue)->ready_check > duration::zero() &&
        !older_formats::has_format_1_match_rules(db.format)) {
      for (const ticket_serial serial : match->players->tickets())
        db.acceptances.note_no_server(serial, db.now());
    }
    stop_awaiting_server(db, asked.match);
  }
  release(db, asked.match);
  return {};
}

}  // namespace greenroom
