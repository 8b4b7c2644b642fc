#include <algorithm>
#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {
namespace {

/// In the order of a check's answers.
std::vector<const seat*> all_seats(const lineup& players) {
  std::vector<const seat*> seats;
  for (const team_lineup& team : players.teams) {
    for (const seat& taken : team.seats) seats.push_back(&taken);
  }
  return seats;
}

}  // namespace

void ledger::open_check(match_id id, duration length, duration hold) {
  match_record& claim = state_.matches.edit(id);
  state_.checks.insert(
      id, {.accepted = std::vector<bool>(all_seats(*claim.players).size()), .hold = hold});
  reschedule(deadline::kind::match, id, claim.due, now() + length);
  mark_tickets(id, ticket_state::accepting);
}

outcome ledger::run(const answer_check& asked, incarnation /*sender*/) {
  const std::optional<ticket_serial> serial = find_ticket(asked.ticket);
  if (!serial) return refuse(refusal::unknown_ticket);
  const ticket_record& ticket = state_.tickets.at(*serial);
  if (!ticket.body.has_player(asked.player)) {
    return refuse(refusal::forbidden);
  }
  if (ticket.state != ticket_state::accepting) {
    const bool is_repeat = ticket.match == asked.match && asked.match != match_id{} &&
                           asked.accept == (ticket.state != ticket_state::cancelled);
    return is_repeat ? outcome{.subject = *serial} : refuse(refusal::stale_match, *serial);
  }
  const match_id id = ticket.match;
  const match_record& claim = state_.matches.at(id);
  if (claim.offered_as(id) != asked.match) return refuse(refusal::stale_match, *serial);
  if (!asked.accept) {
    decline(*serial, asked.player);
    return {.subject = *serial};
  }

  const std::vector<const seat*> seats = all_seats(*claim.players);
  const auto own = std::ranges::find_if(seats, [&](const seat* taken) {
    return taken->ticket == *serial && player_in(*taken) == asked.player;
  });
  check_record& check = state_.checks.edit(id);
  auto answer = check.accepted.begin() + (own - seats.begin());
  if (*answer) return {.subject = *serial};
  *answer = true;

  if (std::count(check.accepted.begin(), check.accepted.end(), false) > 0) {
    // Every ticket shows how many have accepted.
    for (const ticket_serial each : claim.players->tickets()) {
      set_state(each, state_.tickets.edit(each), ticket_state::accepting);
    }
  } else {
    const duration hold = check.hold;
    state_.checks.erase(id);
    state_.quality.ready_check_ended(claim.queue, true, now());
    if (!reserve(id, hold)) commit(id);
  }
  return {.subject = *serial};
}

void ledger::decline(ticket_serial serial, std::string_view by) {
  ticket_record& ticket = state_.tickets.edit(serial);
  const match_record& claim = state_.matches.at(ticket.match);
  const match_id offered = claim.offered_as(ticket.match);
  const cooldown_rules& rules = mode_of(claim.queue)->cooldown;
  state_.quality.ready_check_ended(claim.queue, false, now());

  withdraw(serial, ticket_state::cancelled, {"declined", "The match was declined."});
  ticket.match = offered;
  for (const std::string_view player : ticket.body.names().players) {
    if (by.empty() || by == player) penalise(serial, player, rules);
  }
}

void ledger::run_out(match_id id) {
  const check_record& check = state_.checks.at(id);
  if (check.is_excused) return release(id);

  const match_record& claim = state_.matches.at(id);
  const cooldown_rules& rules = mode_of(claim.queue)->cooldown;
  state_.quality.ready_check_ended(claim.queue, false, now());
  std::vector<std::pair<ticket_serial, std::string_view>> silent;
  std::vector<ticket_serial> ending;
  for (std::size_t index = 0; const seat* taken : all_seats(*claim.players)) {
    if (check.accepted[index++]) continue;
    silent.emplace_back(taken->ticket, player_in(*taken));
    if (ending.empty() || ending.back() != taken->ticket) ending.push_back(taken->ticket);
  }

  release(id, ending);
  for (const ticket_serial serial : ending) {
    withdraw(serial, ticket_state::expired,
             {"no_answer", "The ready check was not answered in time."});
  }
  for (const auto& [serial, player] : silent) penalise(serial, player, rules);
}

void ledger::let_lease_lapse(ticket_serial serial) {
  const match_id id = state_.tickets.at(serial).match;
  const check_record* check = state_.checks.find(id);
  std::vector<std::string_view> silent;
  cooldown_rules rules;
  if (check != nullptr && !check->is_excused) {
    const match_record& claim = state_.matches.at(id);
    const mode_rules& mode = *mode_of(claim.queue);
    rules = mode.cooldown;
    state_.quality.ready_check_ended(claim.queue, false, now());
    // Hanging up on an offer is dodging it. Whoever had gone before it never saw it.
    const lease_record& lease = state_.leases.at(serial);
    const bool saw_it = lease.due - lease.length >= claim.due - mode.ready_check;
    for (std::size_t index = 0; const seat* taken : all_seats(*claim.players)) {
      const bool is_silent = !check->accepted[index++] && taken->ticket == serial;
      if (is_silent && saw_it) silent.push_back(player_in(*taken));
    }
  }
  withdraw(serial, ticket_state::expired,
           {"lease_expired", "Nobody followed or read the ticket within its lease."});
  for (const std::string_view player : silent) penalise(serial, player, rules);
}

void ledger::excuse_checks() {
  for (auto id = state_.checks.after({}); id; id = state_.checks.after(*id)) {
    state_.checks.edit(*id).is_excused = true;
  }
}

void ledger::penalise(ticket_serial serial, std::string_view player, const cooldown_rules& rules) {
  if (rules.start <= duration::zero()) return;
  cooldown_id& id = cooldowns_of_[player];
  if (id == cooldown_id{}) {
    id = next_id(state_.last_cooldown);
    state_.cooldowns.insert(id, {.player = std::string{player}});
  }
  cooldown_record& cooldown = state_.cooldowns.edit(id);
  cooldown.length = std::min(std::max(rules.start, 2 * cooldown.length), rules.max);
  cooldown.until = now() + cooldown.length;
  reschedule(deadline::kind::cooldown, id, cooldown.due, cooldown.until + rules.forget_after);
  absorb(static_cast<std::uint64_t>(cooldown.length.count()));
  publish(event_kind::cooldown_started, serial, state_.tickets.edit(serial), {},
          std::make_shared<event_details>(event_details{cooldown.player, cooldown.length}));
}

std::optional<duration> ledger::cooldown_of(std::string_view player) const {
  if (cooldowns_of_.empty()) return std::nullopt;
  const auto found = cooldowns_of_.find(player);
  if (found == cooldowns_of_.end()) return std::nullopt;
  const duration left = state_.cooldowns.at(found->second).until - now();
  return left > duration::zero() ? std::optional{left} : std::nullopt;
}

void ledger::forgive(cooldown_id id) {
  cooldown_record& cooldown = state_.cooldowns.edit(id);
  cooldowns_of_.erase(cooldown.player);
  reschedule(deadline::kind::cooldown, id, cooldown.due, never);
  state_.cooldowns.erase(id);
}

}  // namespace greenroom
