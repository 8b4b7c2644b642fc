#include <algorithm>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {
namespace {

/// Returns the queue of the region where the match is played. A queue may propose a better region
/// than its own, which all of its tickets allow, but gets its own while that one has no servers or
/// is not open.
queue_id settle_region(const ledger_data& db, lineup& players, queue_id proposer) {
  const queue_name& here = db.nodes.queue(proposer).name;
  if (players.region == here.region) return proposer;
  const auto chosen = db.rules->queues.find({here.mode, players.region});
  if (chosen != db.rules->queues.end() && !db.is_short_of_servers(chosen->second) &&
      db.state_of(chosen->second) == queue_state::open) {
    return chosen->second;
  }

  players.region = here.region;
  for (team_lineup& team : players.teams) {
    for (seat& taken : team.seats) {
      const auto pings = db.tickets.at(taken.ticket).body.unpack().players[taken.player].latency;
      const auto ping = pings.find(here.region);
      taken.latency = ping == pings.end() ? std::nullopt : std::optional{ping->second};
    }
  }
  return proposer;
}

bool is_rematch(const ledger_data& db, const lineup& players) {
  absl::InlinedVector<std::pair<match_id, ticket_serial>, 4> came_from;
  for (const team_lineup& team : players.teams) {
    for (const seat& taken : team.seats) {
      const ticket_serial last = db.tickets.last_matched_of(db.tickets.player_in(taken));
      if (last != ticket_serial{}) came_from.emplace_back(db.tickets.at(last).match, taken.ticket);
    }
  }
  std::ranges::sort(came_from);
  const auto meet_again = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second != other.second;
  };
  return std::ranges::adjacent_find(came_from, meet_again) != came_from.end();
}

}  // namespace

void add_claim(ledger_data& db, match_id id, const proposal& proposed) {
  auto players = std::make_shared<lineup>(proposed.players);
  const queue_id home = settle_region(db, *players, proposed.queue);
  db.matches.add_claim(id, {.queue = home,
                            .state = match_state::forming,
                            .version = 1,
                            .players = std::move(players),
                            .fills = proposed.backfill ? proposed.backfill->match : match_id{}});
  for (const ticket_serial serial : proposed.players.tickets()) {
    ticket_record& ticket = db.tickets.edit(serial);
    ticket.match = id;
    db.tickets.expect_match_of(ticket);
    db.tickets.set_due(serial, ticket, never);
  }
  if (!proposed.backfill) db.changes.matches.push_back(id);
}

bool reserve(ledger_data& db, match_id id, duration hold) {
  match_record& match = db.matches.edit(id);
  const allocator_rules* allocator =
      db.mode_of(match.queue)->allocator_in(db.nodes.queue(match.queue).name.region);
  if (allocator != nullptr && match.fills == match_id{}) {
    db.matches.set_awaits_server(id, true);
    db.changes.server_needs.push_back(id);
    // Longer than its coordinator goes on asking, even after a wait for a free call.
    constexpr int calls = 4;
    hold += allocator->start_timeout + calls * allocator->timeout;
  }
  db.matches.set_due(id, match, db.now() + hold);
  mark_tickets(db, id, ticket_state::reserved);
  return match.awaits_server;
}

void mark_tickets(ledger_data& db, match_id id, ticket_state state) {
  const match_record& match = db.matches.at(id);
  for (const ticket_serial serial : match.players->tickets()) {
    ticket_record& ticket = db.tickets.edit(serial);
    set_state(db, serial, ticket, state);
    if (state == ticket_state::accepting) {
      publish(db, event_kind::ticket_accepting, serial, ticket, match.offered_as(id));
    } else if (match.awaits_server) {
      publish(db, event_kind::ticket_reserved, serial, ticket, id);
    }
  }
}

void stop_awaiting_server(ledger_data& db, match_id id) {
  db.matches.set_awaits_server(id, false);
  db.changes.server_needs.push_back(id);
}

void commit(ledger_data& db, match_id id) {
  const match_record& claim = db.matches.edit(id);
  const match_id match = claim.offered_as(id);
  const std::vector<ticket_serial> serials = claim.players->tickets();
  const hall_id hall = db.tickets.at(serials.front()).hall;
  if (match == id) {
    db.quality.match_made(claim.queue, *claim.players, is_rematch(db, *claim.players), db.now());
  }
  for (const ticket_serial serial : serials) {
    ticket_record& ticket = db.tickets.edit(serial);
    ticket.match = match;
    db.quality.ticket_ended(claim.queue, ticket_state::matched, db.now() - ticket.created,
                            db.now());
    end_ticket(db, serial, ticket, ticket_state::matched);
    publish(db, event_kind::ticket_matched, serial, ticket, match);
    start_playing(db, serial, match, awaits_results(db, *db.mode_of(claim.queue)));
  }
  if (match != id) return merge_claim(db, id);

  if (hall != hall_id{}) {
    if (db.halls.at(hall).room) {
      keep_seats(db, hall, id);
    } else {
      db.halls.edit(hall).members.clear();
    }
    announce(db, hall);
  }
  start_match(db, id, hall != hall_id{} && db.halls.at(hall).room);
}

void release(ledger_data& db, match_id id, std::span<const ticket_serial> leaving) {
  const match_record& claim = db.matches.edit(id);
  if (claim.awaits_server) {
    // Its coordinator may be in the middle of a call, or may have died in one.
    report_unused(db, id, claim.queue, std::nullopt);
    stop_awaiting_server(db, id);
  }
  if (db.checks.find(id) != nullptr) db.checks.erase(id);

  hall_id hall{};
  for (const ticket_serial serial : claim.players->tickets()) {
    ticket_record& ticket = db.tickets.edit(serial);
    ticket.match = {};
    hall = ticket.hall;
    if (hall == hall_id{}) {
      start_waiting(db, serial, ticket);
    } else {
      set_state(db, serial, ticket, ticket_state::seated);
      // A seat in a private hall waits in no queue, and has no timeout.
      if (!ticket.queues.empty()) watch_timeout(db, serial, ticket);
    }
    if (std::ranges::count(leaving, serial) == 0) {
      publish(db, event_kind::ticket_released, serial, ticket, claim.offered_as(id));
    }
  }

  const match_id filled = claim.fills;
  db.matches.erase(id);
  if (hall != hall_id{}) announce(db, hall);
  if (filled != match_id{}) {
    std::erase(db.backfills.edit(filled).claims, id);
    offer_seats(db, filled);
  }
}

}  // namespace greenroom
