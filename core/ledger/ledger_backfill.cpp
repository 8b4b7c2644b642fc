#include <algorithm>
#include <set>
#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {
namespace {

/// Newcomers take the empty seats first, and then the bots'.
void add_newcomers(lineup& players, const lineup& newcomers, const backfill_record& backfill) {
  players.attributes = newcomers.attributes;
  for (std::size_t index = 0; index < players.teams.size(); ++index) {
    team_lineup& team = players.teams[index];
    const std::vector<seat>& added = newcomers.teams[index].seats;
    team.seats.insert(team.seats.end(), added.begin(), added.end());
    team.bots =
        std::min(team.bots, static_cast<std::uint16_t>(backfill.seats[index] - team.seats.size()));
  }
}

}  // namespace

void ledger::open_backfill(match_id id, const mode_rules& mode) {
  if (state_.matches.at(id).players->teams.size() != mode.teams.size()) return;
  backfill_record& backfill = state_.backfills.insert(id, {});
  for (const team_rules& team : mode.teams) backfill.seats.push_back(team.max);
  offer_seats(id);
}

outcome ledger::run(const set_backfill& asked, incarnation /*sender*/) {
  if (const outcome verdict = check_has_begun(asked.match); verdict.refused) return verdict;
  const backfill_record* backfill = state_.backfills.find(asked.match);
  if (asked.open == (backfill != nullptr && backfill->open)) return {.subject = asked.match};
  match_record& match = state_.matches.edit(asked.match);
  if (match.state == match_state::closed) return refuse(refusal::match_closed, asked.match);
  if (backfill == nullptr) return refuse(refusal::invalid_request, asked.match);

  ++match.version;
  changes_.matches.push_back(asked.match);
  if (asked.open) {
    state_.backfills.edit(asked.match).open = true;
    offer_seats(asked.match);
  } else {
    stop_backfill(asked.match);
  }
  return {.subject = asked.match};
}

void ledger::stop_backfill(match_id id) {
  backfill_record& backfill = state_.backfills.edit(id);
  backfill.open = false;
  offer_seats(id);
  while (!backfill.claims.empty()) release(backfill.claims.front());
}

outcome ledger::check_backfill(const proposal& proposed) const {
  if (!proposed.backfill) return {};
  const auto& [id, roster_version] = *proposed.backfill;
  const backfill_record* backfill = state_.backfills.find(id);
  if (backfill == nullptr || !backfill->open || backfill->roster_version != roster_version ||
      state_.matches.at(id).queue != proposed.queue) {
    return refuse(refusal::stale_match, id);
  }

  const lineup roster = roster_of(id);
  if (proposed.hall || proposed.players.teams.size() != roster.teams.size()) {
    return refuse(refusal::invalid_request);
  }
  std::set<std::string_view> players;
  for (std::size_t team = 0; team < roster.teams.size(); ++team) {
    std::size_t taken = 0;
    for (const lineup* part : {&roster, &proposed.players}) {
      for (const seat& one : part->teams[team].seats) {
        if (++taken > backfill->seats[team] || !players.insert(player_in(one)).second) {
          return refuse(refusal::invalid_request);
        }
      }
    }
  }
  return {};
}

lineup ledger::roster_of(match_id id) const {
  const backfill_record& backfill = state_.backfills.at(id);
  lineup roster = *state_.matches.at(id).players;
  for (const match_id claim : backfill.claims) {
    add_newcomers(roster, *state_.matches.at(claim).players, backfill);
  }
  return roster;
}

std::optional<match_has_room> ledger::room_in(match_id id) const {
  const backfill_record& backfill = state_.backfills.at(id);
  const queue_id queue = state_.matches.at(id).queue;
  const mode_rules* mode = mode_of(queue);
  if (!backfill.open || mode == nullptr || !mode->backfill ||
      !std::ranges::equal(backfill.seats, mode->teams, {}, {}, &team_rules::max)) {
    return std::nullopt;
  }
  match_has_room room{id, backfill.roster_version, roster_of(id)};
  const auto is_taken_up = [](std::size_t seats, const team_lineup& team) {
    return team.seats.size() >= seats;
  };
  if (std::ranges::equal(backfill.seats, room.players.teams, is_taken_up)) return std::nullopt;

  for (const ticket_serial serial : room.players.tickets()) {
    ticket_waiting& sitting = room.tickets.emplace_back(waiting_event(serial));
    const ticket_record& ticket = state_.tickets.at(serial);
    if (has_ended(ticket.state)) sitting.since += now() - ticket.ends;
    add_kept_ratings(sitting, queue);
  }
  return room;
}

void ledger::offer_seats(match_id id) {
  absorb(++state_.backfills.edit(id).roster_version);
  const queue_id queue = state_.matches.at(id).queue;
  if (std::optional<match_has_room> room = room_in(id)) {
    changes_.events.push_back({queue, *std::move(room)});
  } else {
    changes_.events.push_back({queue, match_has_no_room{id}});
  }
}

std::vector<addressed_event> ledger::matches_with_room(queue_id queue) const {
  std::vector<addressed_event> events;
  state_.backfills.for_each([&](match_id id, const backfill_record&) {
    if (state_.matches.at(id).queue != queue) return;
    if (std::optional<match_has_room> room = room_in(id))
      events.push_back({queue, *std::move(room)});
  });
  return events;
}

void ledger::merge_claim(match_id claim) {
  const match_id id = state_.matches.at(claim).fills;
  const std::shared_ptr<const lineup> newcomers = state_.matches.at(claim).players;
  erase_match(claim);

  backfill_record& backfill = state_.backfills.edit(id);
  const auto place = std::ranges::find(backfill.claims, claim);
  // This claim's attributes already suit those before it, whose own would not suit it.
  for (const match_id earlier : std::span{backfill.claims.begin(), place}) {
    std::shared_ptr<lineup>& players = state_.matches.edit(earlier).players;
    players =
        std::make_shared<lineup>(lineup{players->region, newcomers->attributes, players->teams});
  }
  backfill.claims.erase(place);

  match_record& match = state_.matches.edit(id);
  match.players = std::make_shared<lineup>(*match.players);
  add_newcomers(*match.players, *newcomers, backfill);
  record_meeting(id, match);
  announce(id, event_kind::match_backfilled);
  offer_seats(id);
}

}  // namespace greenroom
