#include <algorithm>

#include "core/ledger/commands/matches.hpp"

namespace greenroom {
namespace {

/// The player may have queued again before their server said that they had left.
outcome finish_leaving(ledger_data& db, const leave_match& asked) {
  if (asked.bar) db.leavers.bar(asked.match, asked.player);
  const ticket_serial live = db.tickets.live_of(asked.player);
  if (live == ticket_serial{} || db.leavers.from(asked.match, asked.player) == nullptr)
    return {.subject = asked.match};
  const match_id claim = db.tickets.at(live).match;
  if (asked.bar && claim != match_id{} && db.matches.at(claim).fills == asked.match)
    release(db, claim);
  tell_queues_anew(db, live);
  return {.subject = asked.match};
}

}  // namespace

outcome check_has_begun(const ledger_data& db, match_id id) {
  const match_record* match = db.matches.find(id);
  if (match == nullptr || match->fills != match_id{}) return refuse(refusal::unknown_match);
  if (match->state == match_state::forming) return refuse(refusal::match_not_started, id);
  return {};
}

outcome run(ledger_data& db, const leave_match& given) {
  if (const outcome verdict = check_has_begun(db, given.match); verdict.refused) return verdict;
  leave_match asked = given;
  asked.player = name_in_match(db, given.match, given.player);
  match_record& match = db.matches.edit(asked.match);
  const auto is_theirs = [&](const seat& taken) {
    return db.tickets.player_in(taken) == asked.player &&
           (db.tickets.at(taken.ticket).body.id() == asked.ticket ||
            match.has_erased_from(taken.ticket));
  };

  auto remaining = std::make_shared<lineup>(*match.players);
  for (std::size_t team = 0; team <= remaining->teams.size(); ++team) {
    std::vector<seat>& seats =
        team < remaining->teams.size() ? remaining->teams[team].seats : remaining->spectators;
    const auto freed = std::ranges::find_if(seats, is_theirs);
    if (freed == seats.end()) continue;
    if (match.state == match_state::closed) return refuse(refusal::match_closed, asked.match);

    match.departed.push_back({*freed, static_cast<std::uint16_t>(team)});
    seats.erase(freed);
    match.players = std::move(remaining);
    // The event below needs the match for a whole retention time.
    match.is_closed_in_time = true;
    announce(db, asked.match, event_kind::player_left,
             std::make_shared<event_details>(event_details{asked.player}));
    note_leaver(db, asked.match, match.departed.back());
    end_playing(db, asked.match, true, asked.player);
    return finish_leaving(db, asked);
  }
  if (std::ranges::any_of(match.departed, is_theirs, &departure::was))
    return finish_leaving(db, asked);
  return refuse(refusal::not_in_match, asked.match);
}

outcome run(ledger_data& db, const set_backfill& asked) {
  if (const outcome verdict = check_has_begun(db, asked.match); verdict.refused) return verdict;
  const backfill_record* backfill = db.backfills.find(asked.match);
  if (asked.open == (backfill != nullptr && backfill->open)) return {.subject = asked.match};
  match_record& match = db.matches.edit(asked.match);
  if (match.state == match_state::closed) return refuse(refusal::match_closed, asked.match);
  if (backfill == nullptr) return refuse(refusal::invalid_request, asked.match);

  ++match.version;
  db.changes.matches.push_back(asked.match);
  if (asked.open) {
    db.backfills.edit(asked.match).open = true;
    offer_seats(db, asked.match);
  } else {
    stop_backfill(db, asked.match);
  }
  return {.subject = asked.match};
}

outcome run(ledger_data& db, const renew_server& asked) {
  if (db.server_leases.find(asked.match) == nullptr) return {};
  const bool was_silent = db.server_leases.has_lapsed(asked.match);
  db.server_leases.renew(asked.match, db.sender, asked.keep, db.now());
  if (!was_silent) return {};
  ++db.matches.edit(asked.match).version;
  db.changes.matches.push_back(asked.match);
  offer_seats(db, asked.match);
  return {};
}

}  // namespace greenroom
