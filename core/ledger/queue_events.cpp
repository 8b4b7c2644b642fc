#include "core/ledger/queue_events.hpp"

#include <algorithm>

#include "core/ratings/ratings.hpp"

namespace greenroom {
namespace {

void add_meetings(const ledger_data& db, std::string_view player, ticket_waiting& event) {
  const std::size_t first = event.met.size();
  db.meetings.add_meetings_of(player, event.met);
  if (event.met.size() == first) return;
  // Players queue again faster than a server reports, so a new ticket marks their match's end.
  meeting& last =
      *std::ranges::max_element(std::span{event.met}.subspan(first), {}, [](meeting met) {
        return std::pair{met.at, met.match};
      });
  const match_record* match = db.matches.find(last.match);
  if (match != nullptr && match->awaits_result()) last.at = std::max(last.at, event.since);
}

/// Null if the hall has none.
std::shared_ptr<const hall_request> first_request(const ledger_data& db, hall_id id) {
  const hall_request_id first = db.hall_requests.first_for(id);
  if (first == hall_request_id{}) return nullptr;
  auto request =
      std::make_shared<hall_request>(hall_request{first, db.hall_requests.at(first).asked});
  if (std::holds_alternative<create_ticket>(request->asked)) return request;
  const hall_record& hall = db.halls.at(id);
  const auto* change = std::get_if<change_hall_member>(&request->asked);
  for (const ticket_serial serial : hall.tickets()) {
    if (change != nullptr && (hall.room || !db.tickets.at(serial).body.has_player(change->player)))
      continue;
    add_kept_ratings(db, request->tickets.emplace_back(waiting_event(db, serial)), hall.queue);
  }
  return request;
}

}  // namespace

ticket_waiting waiting_event(const ledger_data& db, ticket_serial serial) {
  const ticket_record& ticket = db.tickets.at(serial);
  constexpr duration beyond_any_pause = std::chrono::years{100};
  ticket_waiting event{serial, ticket.body, ticket.created,
                       db.is_paused(ticket) ? db.now() + beyond_any_pause : ticket.ends};
  if (!ticket.queues.empty()) event.first_queue = ticket.queues.front();
  for (const queue_id queue : ticket.queues) add_kept_ratings(db, event, queue);
  if (const idol_choice* chosen =
          db.idol_choices.size() == 0 ? nullptr : db.idol_choices.find(serial)) {
    event.chosen = std::make_shared<idol_choice>(*chosen);
  }
  if (db.meetings.size() + db.leavers.size() == 0) return event;
  for (const std::string_view player : ticket.body.names().players) {
    add_meetings(db, player, event);
    for (const leaver_id id : db.leavers.of(player)) {
      const leaver_record& left = db.leavers.at(id);
      event.met.push_back({left.match, left.team, left.left_at});
      if (db.backfills.find(left.match) == nullptr) continue;
      event.left.push_back({left.match, left.is_barred ? std::nullopt : std::optional{left.team}});
    }
  }
  return event;
}

void add_kept_ratings(const ledger_data& db, ticket_waiting& event, queue_id queue) {
  const mode_rules* rules = db.mode_of(queue);
  if (rules == nullptr || rules->ratings == rating_system::none) return;
  const std::string& mode = db.nodes.queue(queue).name.mode;
  const auto [entry, is_new] = event.kept_ratings.try_emplace(mode);
  if (!is_new) return;
  for (const std::string_view player : event.body.names().players) {
    const rating_record* kept = db.ratings.of(player, mode);
    entry->second.push_back((kept != nullptr ? kept->is : newcomer(rules->ratings)).rating);
  }
}

bool is_starting(const ledger_data& db, const hall_record& hall) {
  return !hall.has_ended() && db.tickets.at(hall.members.front().ticket).match != match_id{};
}

bool is_full(const ledger_data& db, const hall_record& hall) {
  const mode_rules* mode = db.hall_mode_of(hall.queue);
  return mode != nullptr && hall.members.size() >= mode->hall.size;
}

hall_changed hall_event(const ledger_data& db, hall_id id, queue_id listener) {
  const hall_record* known = db.halls.find(id);
  if (known == nullptr || known->room) {
    auto state = std::make_shared<private_hall_state>();
    if (known != nullptr) *state = {known->members, *known->room};
    return {.hall = id,
            .queue = listener,
            .version = known == nullptr ? 0 : known->version,
            .private_hall = std::move(state),
            .request = first_request(db, id)};
  }
  const hall_record& hall = *known;
  hall_changed event{id, hall.queue, hall.version, is_starting(db, hall), is_full(db, hall)};
  if (listener == hall.queue) event.request = first_request(db, id);
  for (const hall_member& member : hall.members) {
    if (std::ranges::count(db.tickets.at(member.ticket).queues, listener) == 0) continue;
    if (event.places.empty() || event.places.back().ticket.serial != member.ticket) {
      event.places.push_back({waiting_event(db, member.ticket)});
    }
    event.places.back().idols.push_back(member.idol);
  }
  return event;
}

lineup roster_of(const ledger_data& db, match_id id) {
  const backfill_record& backfill = db.backfills.at(id);
  lineup roster = *db.matches.at(id).players;
  for (const match_id claim : backfill.claims) {
    backfill.add_newcomers(roster, *db.matches.at(claim).players);
  }
  return roster;
}

std::optional<match_has_room> room_in(const ledger_data& db, match_id id) {
  const backfill_record& backfill = db.backfills.at(id);
  const queue_id queue = db.matches.at(id).queue;
  const mode_rules* mode = db.mode_of(queue);
  if (!backfill.open || mode == nullptr || !mode->backfill ||
      !std::ranges::equal(backfill.seats, mode->teams, {}, {}, &team_rules::max)) {
    return std::nullopt;
  }
  // A match that everybody has left is over, whatever its server has yet to say.
  if (db.matches.at(id).players->seats().empty() || db.server_leases.has_lapsed(id))
    return std::nullopt;
  // The rules cannot be held between a newcomer and someone of whom nothing is known.
  const match_record& match = db.matches.at(id);
  const auto is_unknown = [&](ticket_serial serial) { return match.has_erased_from(serial); };
  if (!match.erased.empty() && std::ranges::any_of(match.players->tickets(), is_unknown))
    return std::nullopt;
  match_has_room room{id, backfill.roster_version, roster_of(db, id)};
  const auto is_taken_up = [](std::size_t seats, const team_lineup& team) {
    return team.seats.size() >= seats;
  };
  if (std::ranges::equal(backfill.seats, room.players.teams, is_taken_up)) return std::nullopt;

  for (const ticket_serial serial : room.players.tickets()) {
    ticket_waiting& sitting = room.tickets.emplace_back(waiting_event(db, serial));
    const ticket_record& ticket = db.tickets.at(serial);
    if (has_ended(ticket.state)) sitting.since += db.now() - ticket.ends;
    add_kept_ratings(db, sitting, queue);
  }
  return room;
}

}  // namespace greenroom
