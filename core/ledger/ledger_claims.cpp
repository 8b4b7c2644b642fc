#include <algorithm>
#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {

outcome ledger::run(const claim_tickets& asked, incarnation /*sender*/) {
  const proposal& proposed = asked.proposed;
  if (!nodes().is_current(proposed.queue, proposed.epoch)) return refuse(refusal::stale_epoch);
  const ticket_state free = proposed.hall ? ticket_state::seated : ticket_state::waiting;
  for (const ticket_serial serial : proposed.players.tickets()) {
    const ticket_record* ticket = state_.tickets.find(serial);
    if (ticket == nullptr || ticket->state != free ||
        std::ranges::count(ticket->queues, proposed.queue) == 0) {
      return refuse(refusal::ticket_taken, serial);
    }
  }
  if (asked.match == match_id{} || state_.matches.find(asked.match) != nullptr ||
      !seats_each_player_once(proposed.players)) {
    return refuse(refusal::invalid_request);
  }
  if (proposed.hall && !is_whole_hall(proposed)) return refuse(refusal::stale_hall);
  if (const outcome verdict = check_backfill(proposed); verdict.refused) return verdict;

  add_claim(asked.match, proposed);
  if (const duration length = mode_of(proposed.queue)->ready_check; length > duration::zero()) {
    open_check(asked.match, length, asked.hold);
  } else {
    reserve(asked.match, asked.hold);
  }
  if (proposed.hall) announce(*proposed.hall);
  if (proposed.backfill) {
    state_.backfills.edit(proposed.backfill->match).claims.push_back(asked.match);
    offer_seats(proposed.backfill->match);
  }
  return {.subject = asked.match, .is_new = true};
}

bool ledger::seats_each_player_once(const lineup& players) const {
  using places = absl::InlinedVector<std::pair<ticket_serial, std::size_t>, 16>;
  places seated;
  for (const team_lineup& team : players.teams) {
    for (const seat& taken : team.seats) seated.emplace_back(taken.ticket, taken.player);
  }
  places expected;
  for (const ticket_serial serial : players.tickets()) {
    const std::size_t party = state_.tickets.at(serial).body.names().players.size();
    for (std::size_t player = 0; player < party; ++player) expected.emplace_back(serial, player);
  }
  std::ranges::sort(seated);
  std::ranges::sort(expected);
  return !seated.empty() && seated == expected &&
         std::ranges::adjacent_find(seated) == seated.end();
}

void ledger::add_claim(match_id id, const proposal& proposed) {
  auto players = std::make_shared<lineup>(proposed.players);
  const queue_id home = settle_region(*players, proposed.queue);
  state_.matches.insert(id, {.queue = home,
                             .state = match_state::forming,
                             .version = 1,
                             .players = std::move(players),
                             .fills = proposed.backfill ? proposed.backfill->match : match_id{}});
  for (const ticket_serial serial : proposed.players.tickets()) {
    ticket_record& ticket = state_.tickets.edit(serial);
    ticket.match = id;
    reschedule(deadline::kind::ticket, serial, ticket.due, never);
  }
  if (!proposed.backfill) changes_.matches.push_back(id);
}

queue_id ledger::settle_region(lineup& players, queue_id proposer) const {
  const queue_name& here = nodes().queue(proposer).name;
  if (players.region == here.region) return proposer;
  const auto chosen = state_.rules->queues.find({here.mode, players.region});
  if (chosen != state_.rules->queues.end() && !is_short_of_servers(chosen->second))
    return chosen->second;

  players.region = here.region;
  for (team_lineup& team : players.teams) {
    for (seat& taken : team.seats) {
      const auto pings =
          state_.tickets.at(taken.ticket).body.unpack().players[taken.player].latency;
      const auto ping = pings.find(here.region);
      taken.latency = ping == pings.end() ? std::nullopt : std::optional{ping->second};
    }
  }
  return proposer;
}

bool ledger::reserve(match_id id, duration hold) {
  match_record& match = state_.matches.edit(id);
  const allocator_rules* allocator =
      mode_of(match.queue)->allocator_in(nodes().queue(match.queue).name.region);
  if (allocator != nullptr && match.fills == match_id{}) {
    match.awaits_server = true;
    awaiting_server_.insert(id);
    changes_.server_needs.push_back(id);
    // Longer than its coordinator goes on asking, even after a wait for a free call.
    constexpr int calls = 4;
    hold += allocator->start_timeout + calls * allocator->timeout;
  }
  reschedule(deadline::kind::match, id, match.due, now() + hold);
  mark_tickets(id, ticket_state::reserved);
  return match.awaits_server;
}

void ledger::mark_tickets(match_id id, ticket_state state) {
  const match_record& match = state_.matches.at(id);
  for (const ticket_serial serial : match.players->tickets()) {
    ticket_record& ticket = state_.tickets.edit(serial);
    set_state(serial, ticket, state);
    if (state == ticket_state::accepting) {
      publish(event_kind::ticket_accepting, serial, ticket, match.offered_as(id));
    } else if (match.awaits_server) {
      publish(event_kind::ticket_reserved, serial, ticket, id);
    }
  }
}

outcome ledger::run(const commit_match& asked, incarnation /*sender*/) {
  const match_record* match = state_.matches.find(asked.match);
  if (match == nullptr || match->state != match_state::forming) {
    // A claim that was released has been reported already, though without its server's name.
    const bool is_repeat = match == nullptr ? asked.is_resent
                                            : match->server && asked.server &&
                                                  match->server->is_same_as(*asked.server);
    if (asked.server && !is_repeat) report_unused(asked.match, asked.queue, asked.server);
    return match == nullptr ? refuse(refusal::unknown_match) : outcome{.subject = asked.match};
  }
  if (state_.checks.find(asked.match) != nullptr ||
      match->awaits_server != asked.server.has_value()) {
    return refuse(refusal::too_early, asked.match);
  }

  if (asked.server) {
    state_.shortages.erase(match->queue);
    state_.quality.allocation_ended(match->queue, true, now());
    state_.matches.edit(asked.match).server = std::make_shared<game_server>(*asked.server);
    stop_awaiting_server(asked.match);
    if (asked.may_have_another) report_unused(asked.match, asked.queue, std::nullopt);
  }
  commit(asked.match);
  return {.subject = asked.match, .is_new = true};
}

void ledger::commit(match_id id) {
  const match_record& claim = state_.matches.edit(id);
  const match_id match = claim.offered_as(id);
  const std::vector<ticket_serial> serials = claim.players->tickets();
  const hall_id hall = state_.tickets.at(serials.front()).hall;
  if (match == id) {
    state_.quality.match_made(claim.queue, *claim.players, is_rematch(*claim.players), now());
  }
  for (const ticket_serial serial : serials) {
    ticket_record& ticket = state_.tickets.edit(serial);
    ticket.match = match;
    state_.quality.ticket_ended(claim.queue, ticket_state::matched, now() - ticket.created, now());
    end(serial, ticket, ticket_state::matched);
    publish(event_kind::ticket_matched, serial, ticket, match);
  }
  if (match != id) return merge_claim(id);

  if (hall != hall_id{}) {
    if (state_.halls.at(hall).room) {
      keep_seats(hall, id);
    } else {
      state_.halls.edit(hall).members.clear();
    }
    announce(hall);
  }
  start_match(id);
}

outcome ledger::run(const release_claim& asked, incarnation sender) {
  const match_record* match = state_.matches.find(asked.match);
  if (match != nullptr && match->state != match_state::forming) {
    return refuse(refusal::too_late, asked.match);
  }
  // If the queue has moved since, its new owner may be in the middle of a call.
  const bool has_moved =
      match != nullptr && match->awaits_server && nodes().queue(match->queue).owner != sender;
  if (asked.may_have_server || has_moved) {
    report_unused(asked.match, has_moved ? match->queue : asked.queue, std::nullopt);
  }
  if (match == nullptr) return {};

  if (match->awaits_server) {
    server_shortage& shortage = state_.shortages[match->queue];
    shortage = {shortage.failures + 1, now()};
    state_.quality.allocation_ended(match->queue, false, now());
    stop_awaiting_server(asked.match);
  }
  release(asked.match);
  return {};
}

void ledger::release(match_id id, std::span<const ticket_serial> leaving) {
  const match_record& claim = state_.matches.edit(id);
  if (claim.awaits_server) {
    // Its coordinator may be in the middle of a call, or may have died in one.
    report_unused(id, claim.queue, std::nullopt);
    stop_awaiting_server(id);
  }
  if (state_.checks.find(id) != nullptr) state_.checks.erase(id);

  hall_id hall{};
  for (const ticket_serial serial : claim.players->tickets()) {
    ticket_record& ticket = state_.tickets.edit(serial);
    ticket.match = {};
    hall = ticket.hall;
    if (hall == hall_id{}) {
      start_waiting(serial, ticket);
    } else {
      set_state(serial, ticket, ticket_state::seated);
      // A seat in a private hall waits in no queue, and has no timeout.
      if (!ticket.queues.empty()) watch_timeout(serial, ticket);
    }
    if (std::ranges::count(leaving, serial) == 0) {
      publish(event_kind::ticket_released, serial, ticket, claim.offered_as(id));
    }
  }

  const match_id filled = claim.fills;
  erase_match(id);
  if (hall != hall_id{}) announce(hall);
  if (filled != match_id{}) {
    std::erase(state_.backfills.edit(filled).claims, id);
    offer_seats(filled);
  }
}

void ledger::stop_awaiting_server(match_id id) {
  state_.matches.edit(id).awaits_server = false;
  awaiting_server_.erase(id);
  changes_.server_needs.push_back(id);
}

bool ledger::is_short_of_servers(queue_id queue) const {
  // One failure may be chance. A queue that has matches to make tries again well within a minute.
  const auto found = state_.shortages.find(queue);
  return found != state_.shortages.end() && found->second.failures >= 2 &&
         now() < found->second.last + 1min;
}

void ledger::erase_match(match_id id) {
  reschedule(deadline::kind::match, id, state_.matches.edit(id).due, never);
  state_.matches.erase(id);
}

}  // namespace greenroom
