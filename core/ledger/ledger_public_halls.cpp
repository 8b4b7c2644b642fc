#include <algorithm>
#include <set>
#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {
namespace {

bool has_an_idol_twice(const std::vector<hall_place>& places) {
  std::set<std::string_view> taken;
  for (const hall_place& place : places) {
    for (const std::string& idol : place.idols) {
      if (!idol.empty() && !taken.insert(idol).second) return true;
    }
  }
  return false;
}

}  // namespace

outcome ledger::run(const seat_tickets& asked, incarnation /*sender*/) {
  if (!nodes().is_current(asked.queue, asked.epoch)) return refuse(refusal::stale_epoch);
  const addressed_event answer{asked.queue, seating_answered{asked.hall, asked.epoch}};
  if (const outcome verdict = check(asked); verdict.refused) {
    changes_.events.push_back(answer);
    return verdict;
  }

  const bool is_new = state_.halls.find(asked.hall) == nullptr;
  if (is_new) {
    state_.halls.insert(asked.hall, {.queue = asked.queue});
    ++open_halls_;
  }
  hall_record& hall = state_.halls.edit(asked.hall);
  std::vector<hall_member> members;
  std::set<hall_id> sources;
  for (const hall_place& place : asked.places) {
    ticket_record& ticket = state_.tickets.edit(place.ticket);
    for (std::size_t index = 0; const std::string_view player : ticket.body.names().players) {
      hall_member member{std::string{player}, place.idols[index++], place.ticket, hall.version + 1};
      if (const hall_member* before = hall.find(member.id)) member.joined = before->joined;
      members.push_back(std::move(member));
    }
    ticket.hall = asked.hall;
    if (place.from == hall_id{}) {
      set_state(place.ticket, ticket, ticket_state::seated);
    } else if (place.from != asked.hall) {
      std::erase_if(state_.halls.edit(place.from).members,
                    [&](const hall_member& member) { return member.ticket == place.ticket; });
      sources.insert(place.from);
    }
  }
  hall.members = std::move(members);

  announce(asked.hall);
  for (const hall_id source : sources) announce(source);
  changes_.events.push_back(answer);
  return {.subject = asked.hall, .is_new = is_new};
}

outcome ledger::check(const seat_tickets& asked) const {
  const mode_rules* mode = hall_mode_of(asked.queue);
  const bool is_in_order = std::ranges::adjacent_find(asked.places, std::greater_equal{},
                                                      &hall_place::ticket) == asked.places.end();
  if (mode == nullptr || asked.hall <= mint<hall_id>(queue_epoch{1}, 0) || asked.places.empty() ||
      !is_in_order) {
    return refuse(refusal::invalid_request);
  }

  std::size_t players = 0;
  std::size_t staying = 0;
  for (const hall_place& place : asked.places) {
    const ticket_record* ticket = state_.tickets.find(place.ticket);
    if (ticket == nullptr || ticket->state > ticket_state::seated || ticket->hall != place.from ||
        std::ranges::count(ticket->queues, asked.queue) == 0) {
      return refuse(refusal::ticket_taken, place.ticket);
    }
    if (place.idols.size() != ticket->body.names().players.size()) {
      return refuse(refusal::invalid_request);
    }
    players += place.idols.size();
    if (place.from == asked.hall) {
      staying += place.idols.size();
    } else if (place.from != hall_id{} && is_full(state_.halls.at(place.from))) {
      // Or two regions could take the same players from each other for ever.
      return refuse(refusal::ticket_taken, place.ticket);
    }
  }

  const hall_record* hall = state_.halls.find(asked.hall);
  if (hall != nullptr &&
      (hall->has_ended() || hall->queue != asked.queue || hall->members.size() != staying)) {
    return refuse(refusal::stale_hall, asked.hall);
  }
  if (players > mode->hall.size) return refuse(refusal::hall_full, asked.hall);
  if (has_an_idol_twice(asked.places)) return refuse(refusal::idol_taken, asked.hall);
  return {};
}

bool ledger::is_whole_hall(const proposal& proposed) const {
  const hall_record* hall = state_.halls.find(*proposed.hall);
  if (hall == nullptr || hall->queue != proposed.queue || proposed.players.teams.size() != 1) {
    return false;
  }
  const team_lineup& team = proposed.players.teams.front();
  const auto agree = [&](const seat& taken, const hall_member& member) {
    return taken.ticket == member.ticket && taken.idol == member.idol;
  };
  return std::ranges::equal(team.seats, hall->members, agree) &&
         team.seats.size() + team.bots <= hall_mode_of(hall->queue)->hall.size;
}

bool ledger::is_starting(const hall_record& hall) const {
  return !hall.has_ended() && state_.tickets.at(hall.members.front().ticket).match != match_id{};
}

bool ledger::is_full(const hall_record& hall) const {
  const mode_rules* mode = hall_mode_of(hall.queue);
  return mode != nullptr && hall.members.size() >= mode->hall.size;
}

hall_changed ledger::hall_event(hall_id id, queue_id listener) const {
  const hall_record& hall = state_.halls.at(id);
  hall_changed event{id, hall.queue, hall.version, is_starting(hall), is_full(hall)};
  for (const hall_member& member : hall.members) {
    if (std::ranges::count(state_.tickets.at(member.ticket).queues, listener) == 0) continue;
    if (event.places.empty() || event.places.back().ticket.serial != member.ticket) {
      event.places.push_back({waiting_event(member.ticket)});
    }
    event.places.back().idols.push_back(member.idol);
  }
  return event;
}

void ledger::disband(hall_id id) {
  hall_record& hall = state_.halls.edit(id);
  if (is_starting(hall)) release(state_.tickets.at(hall.members.front().ticket).match);
  for (const ticket_serial serial : hall.tickets()) {
    ticket_record& ticket = state_.tickets.edit(serial);
    ticket.hall = {};
    start_waiting(serial, ticket);
  }
  hall.members.clear();
  announce(id);
}

}  // namespace greenroom
