#include <algorithm>
#include <set>
#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {
namespace {

/// For a mode that expects to hear of its matches, and does not say how long they last.
constexpr duration default_match_timeout = 2h;

match_result tidied(match_result result) {
  if (result.is_void) return {.is_void = true};
  std::ranges::sort(result.leavers);
  result.leavers.erase(std::unique(result.leavers.begin(), result.leavers.end()),
                       result.leavers.end());
  return result;
}

}  // namespace

void ledger::start_match(match_id id) {
  match_record& match = state_.matches.edit(id);
  const mode_rules& mode = *mode_of(match.queue);
  match.state = match_state::playing;
  match.is_closed_in_time =
      mode.match_timeout || mode.backfill || mode.ratings != rating_system::none;
  const duration open_for = match.is_closed_in_time
                                ? mode.match_timeout.value_or(default_match_timeout)
                                : state_.rules->book.retention;
  reschedule(deadline::kind::match, id, match.due, now() + open_for);
  record_meeting(id, match);
  announce(id, event_kind::match_started);
  if (mode.backfill) open_backfill(id, mode);
}

void ledger::announce(match_id id, event_kind what, std::shared_ptr<event_details> details) {
  match_record& match = state_.matches.edit(id);
  ++match.version;
  changes_.matches.push_back(id);
  match.last_event = publish({.kind = what, .match = id, .details = std::move(details)});
}

outcome ledger::check_has_begun(match_id id) const {
  const match_record* match = state_.matches.find(id);
  if (match == nullptr || match->fills != match_id{}) return refuse(refusal::unknown_match);
  if (match->state == match_state::forming) return refuse(refusal::match_not_started, id);
  return {};
}

std::string_view ledger::player_in(const seat& taken) const {
  return state_.tickets.at(taken.ticket).body.player_id(taken.player);
}

bool ledger::is_rematch(const lineup& players) const {
  absl::InlinedVector<std::pair<match_id, ticket_serial>, 4> came_from;
  for (const team_lineup& team : players.teams) {
    for (const seat& taken : team.seats) {
      const ticket_serial last = named_.of_player(state_.tickets, player_in(taken)).last_matched;
      if (last != ticket_serial{})
        came_from.emplace_back(state_.tickets.at(last).match, taken.ticket);
    }
  }
  std::ranges::sort(came_from);
  const auto meet_again = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second != other.second;
  };
  return std::ranges::adjacent_find(came_from, meet_again) != came_from.end();
}

outcome ledger::run(const leave_match& asked, incarnation /*sender*/) {
  if (const outcome verdict = check_has_begun(asked.match); verdict.refused) return verdict;
  match_record& match = state_.matches.edit(asked.match);
  const auto is_theirs = [&](const seat& taken) {
    return player_in(taken) == asked.player &&
           state_.tickets.at(taken.ticket).body.id() == asked.ticket;
  };

  auto remaining = std::make_shared<lineup>(*match.players);
  for (std::size_t team = 0; team < remaining->teams.size(); ++team) {
    std::vector<seat>& seats = remaining->teams[team].seats;
    const auto freed = std::ranges::find_if(seats, is_theirs);
    if (freed == seats.end()) continue;
    if (match.state == match_state::closed) return refuse(refusal::match_closed, asked.match);

    match.departed.push_back({*freed, static_cast<std::uint16_t>(team)});
    seats.erase(freed);
    match.players = std::move(remaining);
    // The event below needs the match for a whole retention time.
    match.is_closed_in_time = true;
    announce(asked.match, event_kind::player_left,
             std::make_shared<event_details>(event_details{asked.player}));
    if (state_.backfills.find(asked.match) != nullptr) offer_seats(asked.match);
    return {.subject = asked.match};
  }
  if (std::ranges::any_of(match.departed, is_theirs, &departure::was))
    return {.subject = asked.match};
  return refuse(refusal::not_in_match, asked.match);
}

outcome ledger::run(const report_result& asked, incarnation /*sender*/) {
  if (const outcome verdict = check_has_begun(asked.match); verdict.refused) return verdict;
  const match_record& match = state_.matches.at(asked.match);
  match_result result = tidied(asked.result);
  if (!result.is_void && result.ranks.size() != match.players->teams.size()) {
    return refuse(refusal::wrong_rank_count, asked.match);
  }
  std::set<std::string_view> played;
  for (const team_lineup& team : match.players->teams) {
    for (const seat& taken : team.seats) played.insert(player_in(taken));
  }
  for (const departure& gone : match.departed) played.insert(player_in(gone.was));
  const auto has_played = [&](const std::string& player) { return played.contains(player); };
  if (!std::ranges::all_of(result.leavers, has_played)) {
    return refuse(refusal::not_in_match, asked.match);
  }
  if (match.ending) {
    if (match.ending->timed_out) return refuse(refusal::match_closed, asked.match);
    if (match.ending->result != result) return refuse(refusal::result_conflict, asked.match);
    return {.subject = asked.match};
  }

  std::vector<rating_change> ratings;
  if (!result.is_void) {
    state_.quality.result_came(match.queue, *match.players, result.ranks, now());
    ratings = rate_match(match, result);
  }
  close(asked.match, {.result = std::move(result), .ratings = std::move(ratings)});
  return {.subject = asked.match};
}

void ledger::close(match_id id, match_ending ending) {
  if (state_.backfills.find(id) != nullptr) {
    stop_backfill(id);
    state_.backfills.erase(id);
  }
  match_record& match = state_.matches.edit(id);
  match.state = match_state::closed;
  match.ending = std::make_shared<match_ending>(std::move(ending));
  reschedule(deadline::kind::match, id, match.due, now() + state_.rules->book.retention);
  announce(id, event_kind::match_closed);
}

void ledger::meet_match_deadline(match_id id) {
  const match_record& match = state_.matches.at(id);
  if (match.state == match_state::forming) {
    return state_.checks.find(id) != nullptr ? run_out(id) : release(id);
  }
  if (match.state == match_state::playing && match.is_closed_in_time) {
    return close(id, {.timed_out = true});
  }
  forget(id);
}

void ledger::forget(match_id id) {
  const match_record& match = state_.matches.at(id);
  trim_feed(match.last_event);
  for (const ticket_serial serial : match.players->tickets()) forget(serial);
  for (const departure& gone : match.departed) {
    if (state_.tickets.find(gone.was.ticket) != nullptr) forget(gone.was.ticket);
  }
  erase_match(id);
}

}  // namespace greenroom
