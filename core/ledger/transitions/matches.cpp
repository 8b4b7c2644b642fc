#include <algorithm>
#include <utility>

#include "core/ledger/older_formats.hpp"
#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {
namespace {

/// For a mode that expects to hear of its matches, and does not say how long they last.
constexpr duration default_match_timeout = 2h;

void record_meeting(ledger_data& db, match_id id, const match_record& match) {
  const mode_rules* mode = db.mode_of(match.queue);
  if (mode == nullptr || mode->avoid_rematch <= 0ms) return;
  duration kept_for = mode->avoid_rematch;
  if (match.awaits_result() && !older_formats::ignores_the_end_of_meetings(db.format)) {
    kept_for = std::max(kept_for, match.due - db.now());
  }
  std::vector<std::vector<std::string_view>> teams;
  for (const team_lineup& team : match.players->teams) {
    std::vector<std::string_view>& players = teams.emplace_back();
    for (const seat& taken : team.seats) players.push_back(db.tickets.player_in(taken));
  }
  db.meetings.record(id, teams, db.now(), kept_for);
}

void forget_match(ledger_data& db, match_id id) {
  const match_record& match = db.matches.at(id);
  if (match.state != match_state::closed) end_playing(db, id, false);
  db.events.trim(db.now() - db.book().retention, match.last_event);
  for (const ticket_serial serial : match.players->tickets()) forget_ticket(db, serial);
  for (const departure& gone : match.departed) {
    if (db.tickets.find(gone.was.ticket) != nullptr) forget_ticket(db, gone.was.ticket);
  }
  db.matches.erase(id);
}

}  // namespace

bool awaits_results(const mode_rules& mode) {
  return mode.match_timeout || mode.backfill || mode.ratings != rating_system::none;
}

void start_match(ledger_data& db, match_id id) {
  match_record& match = db.matches.start(id);
  const mode_rules& mode = *db.mode_of(match.queue);
  match.is_closed_in_time = awaits_results(mode);
  const duration open_for = match.is_closed_in_time
                                ? mode.match_timeout.value_or(default_match_timeout)
                                : db.book().retention;
  db.matches.set_due(id, match, db.now() + open_for);
  record_meeting(db, id, match);
  announce(db, id, event_kind::match_started);
  if (!mode.backfill || match.players->teams.size() != mode.teams.size()) return;
  db.backfills.open(id, mode.teams);
  offer_seats(db, id);
}

void merge_claim(ledger_data& db, match_id claim) {
  const match_id id = db.matches.at(claim).fills;
  const std::shared_ptr<const lineup> newcomers = db.matches.at(claim).players;
  db.matches.erase(claim);

  backfill_record& backfill = db.backfills.edit(id);
  const auto place = std::ranges::find(backfill.claims, claim);
  // This claim's attributes already suit those before it, whose own would not suit it.
  for (const match_id earlier : std::span{backfill.claims.begin(), place}) {
    std::shared_ptr<lineup>& players = db.matches.edit(earlier).players;
    players =
        std::make_shared<lineup>(lineup{players->region, newcomers->attributes, players->teams});
  }
  backfill.claims.erase(place);

  match_record& match = db.matches.edit(id);
  match.players = std::make_shared<lineup>(*match.players);
  backfill.add_newcomers(*match.players, *newcomers);
  record_meeting(db, id, match);
  announce(db, id, event_kind::match_backfilled);
  offer_seats(db, id);
}

void offer_seats(ledger_data& db, match_id id) {
  db.add_to_digest(++db.backfills.edit(id).roster_version);
  const queue_id queue = db.matches.at(id).queue;
  if (std::optional<match_has_room> room = room_in(db, id)) {
    db.changes.events.push_back({queue, *std::move(room)});
  } else {
    db.changes.events.push_back({queue, match_has_no_room{id}});
  }
}

void stop_backfill(ledger_data& db, match_id id) {
  backfill_record& backfill = db.backfills.edit(id);
  backfill.open = false;
  offer_seats(db, id);
  while (!backfill.claims.empty()) release(db, backfill.claims.front());
}

void close_match(ledger_data& db, match_id id, match_ending ending) {
  if (db.backfills.find(id) != nullptr) {
    stop_backfill(db, id);
    db.backfills.erase(id);
  }
  match_record& match = db.matches.edit(id);
  match.state = match_state::closed;
  match.ending = std::make_shared<match_ending>(std::move(ending));
  db.matches.set_due(id, match, db.now() + db.book().retention);
  if (!match.ending->timed_out && !older_formats::ignores_the_end_of_meetings(db.format)) {
    record_meeting(db, id, match);
  }
  announce(db, id, event_kind::match_closed);
  end_playing(db, id, true);
}

void on_due(ledger_data& db, match_table& matches) {
  const match_id id = matches.first_due();
  const match_record& match = matches.at(id);
  if (match.state == match_state::forming) {
    return db.checks.find(id) != nullptr ? run_out(db, id) : release(db, id);
  }
  if (match.awaits_result()) return close_match(db, id, {.timed_out = true});
  forget_match(db, id);
}

}  // namespace greenroom
