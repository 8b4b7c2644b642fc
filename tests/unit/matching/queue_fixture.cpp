#include "queue_fixture.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "core/matching/tickets/admission.hpp"
#include "node/config/rules_file.hpp"

namespace greenroom {

ticket_request solo(const std::string& id, std::optional<double> rating,
                    std::vector<std::string> roles) {
  return {.id = id, .players = {{.id = id, .rating = rating, .roles = std::move(roles)}}};
}

ticket_request party(const std::string& id, const std::vector<double>& ratings) {
  ticket_request request{.id = id};
  for (const double rating : ratings) {
    request.players.push_back(
        {.id = id + std::to_string(request.players.size() + 1), .rating = rating});
  }
  return request;
}

ticket_request party_of(int size, const std::string& id, double rating) {
  return party(id, std::vector(static_cast<std::size_t>(size), rating));
}

ticket_request with(ticket_request request, attribute_map attributes) {
  request.attributes = std::move(attributes);
  return request;
}

ticket_request having(const std::string& id, const std::vector<attribute_map>& players) {
  ticket_request request{.id = id};
  for (const attribute_map& own : players) {
    const std::string number =
        players.size() == 1 ? "" : std::to_string(request.players.size() + 1);
    request.players.push_back({.id = id + number, .attributes = own});
  }
  return request;
}

queue_fixture::queue_fixture(std::string_view keys) {
  ledger_.apply(batch{.position = 1, .member_changes = {take_over{{node_token{1}, "n1"}}}});
  change_rules(keys);
}

void queue_fixture::change_rules(std::string_view keys) {
  const std::string text = fmt::format("retention = '24h'\n[modes.game]\n{}", keys);
  ledger_.apply(load_rules{parse_rules(text, "rules"), true});
  rebuild_queues();
}

void queue_fixture::fail_over() {
  ledger_ = ledger{decode_snapshot(encode_snapshot(ledger_.snapshot()))};
  rebuild_queues();
}

void queue_fixture::rebuild_queues() {
  queues_.clear();
  in_flight.clear();
  for (const auto& [name, id] : ledger_.rules()->queues)
    queues_.emplace(id, ledger_.assignment(id));
  for (auto& [id, queue] : queues_) {
    for (const addressed_event& told : ledger_.matches_with_room(id)) {
      const auto& room = std::get<match_has_room>(told.event);
      rooms_[room.match] = {room, matches.size()};
      queue.follow(told.event, ledger_.now());
    }
  }
  for (ticket_serial serial{}; number_of(serial) < ledger_.tickets_made();) {
    const auto ticket = ledger_.summary_of(next_id(serial));
    if (!ticket || ticket->state != ticket_state::waiting) continue;
    for (const queue_id queue : ticket->queues) {
      queues_.at(queue).follow(ledger_.view_waiting(serial), ledger_.now());
    }
  }
  run_for(0ms);
}

std::string queue_fixture::refusal_of(ticket_request request) const {
  if (request.mode.empty()) request.mode = "game";
  const auto admitted = admit(*ledger_.rules(), request);
  const auto* error = std::get_if<error_view>(&admitted);
  return error ? error->details.at("field") + ": " + error->message : "";
}

void queue_fixture::add_without_search(ticket_request request) {
  if (request.mode.empty()) request.mode = "game";
  const auto admitted = admit(*ledger_.rules(), request);
  if (const auto* error = std::get_if<error_view>(&admitted)) FAIL(error->message);
  const outcome made = ledger_.apply(std::get<create_ticket>(admitted));
  REQUIRE(made.is_new);
  serials_[request.id] = std::get<ticket_serial>(made.subject);
  created_[std::get<ticket_serial>(made.subject)] = now();
  deliver_events();
}

void queue_fixture::enqueue(ticket_request request) {
  enqueue_all({std::move(request)});
}

void queue_fixture::enqueue_all(std::vector<ticket_request> requests) {
  for (ticket_request& request : requests) add_without_search(std::move(request));
  run_for(0ms);
}

void queue_fixture::cancel(const std::string& id) {
  REQUIRE_FALSE(ledger_.apply(cancel_ticket{id}).refused);
  deliver_events();
}

void queue_fixture::submit(const command& asked) {
  REQUIRE_FALSE(ledger_.apply(asked).refused);
  deliver_events();
  run_for(0ms);
}

void queue_fixture::leave(const std::string& player) {
  submit(ways_out_.at(player));
}

void queue_fixture::allow_backfill(bool open, std::size_t match) {
  submit(set_backfill{matches.at(match).id, open});
}

void queue_fixture::deliver_proposals() {
  for (const proposal& proposed : std::exchange(in_flight, {})) {
    const bool taken = commit(proposed);
    deliver_events();
    if (!taken) queues_.at(proposed.queue).refused(proposed);
  }
  run_for(0ms);
}

void queue_fixture::refuse_proposals() {
  for (const proposal& proposed : std::exchange(in_flight, {})) {
    queues_.at(proposed.queue).refused(proposed);
  }
  run_for(0ms);
}

lineup queue_fixture::lineup_of(std::size_t match) const {
  return *ledger_.view(matches.at(match).id)->players;
}

std::vector<std::set<std::string>> queue_fixture::roster(std::size_t match) const {
  std::vector<std::set<std::string>> teams;
  for (const team_lineup& team : lineup_of(match).teams) {
    std::set<std::string>& ids = teams.emplace_back();
    for (const seat& taken : team.seats) {
      ids.emplace(ledger_.view(taken.ticket).body.names().players.at(taken.player));
    }
  }
  return teams;
}

cluster_time queue_fixture::next_due() const {
  cluster_time next = never;
  for (const auto& [id, queue] : queues_) next = std::min(next, queue.next_due());
  return next;
}

void queue_fixture::run_for(duration span) {
  const cluster_time end = ledger_.now() + span;
  while (next_due() <= end) {
    ledger_.advance(std::max(ledger_.now(), next_due()));
    search_once();
  }
  ledger_.advance(end);
}

bool queue_fixture::search_once() {
  const std::size_t before = searches;
  for (auto& [id, queue] : queues_) {
    if (queue.next_due() > ledger_.now()) continue;
    ++searches;
    const queue_decisions decided = queue.search(ledger_.now());
    for (const proposal& proposed : decided.proposals) {
      if (delays_proposals) {
        in_flight.push_back(proposed);
      } else {
        REQUIRE(commit(proposed));
      }
    }
    for (const drop_ticket& drop : decided.drops) REQUIRE_FALSE(ledger_.apply(drop).refused);
    deliver_events();
  }
  return searches > before;
}

void queue_fixture::deliver_events() {
  for (const addressed_event& told : ledger_.take_changes().events) {
    if (const auto* room = std::get_if<match_has_room>(&told.event)) {
      rooms_[room->match] = {*room, matches.size()};
    }
    if (queues_.contains(told.queue)) queues_.at(told.queue).follow(told.event, ledger_.now());
  }
}

bool queue_fixture::commit(const proposal& proposed) {
  const std::string mode = ledger_.assignment(proposed.queue).name.mode;
  const rulebook& book = ledger_.rules()->book;
  const reported_room* joined = proposed.backfill ? &rooms_.at(proposed.backfill->match) : nullptr;
  std::map<ticket_serial, checked_ticket> tickets;
  for (const ticket_serial serial : proposed.players.tickets()) {
    const ticket_view seen = ledger_.view(serial);
    tickets[serial] = {seen.body.unpack(), seen.waited};
  }
  std::vector<earlier_match> earlier;
  for (const made_match& before :
       std::span{matches}.first(joined ? joined->matches_before : matches.size())) {
    const duration ago = now() - before.at;
    if (before.mode != mode || (joined != nullptr && before.id == joined->room.match)) continue;
    if (ago < book.modes.at(mode).avoid_rematch) earlier.push_back({before.player_ids, ago});
  }

  const auto id = mint<match_id>(incarnation{1}, ++minted_);
  if (ledger_.apply(claim_tickets{id, proposed, 10s}).refused) return false;
  REQUIRE_FALSE(ledger_.apply(commit_match{id}).refused);
  if (joined != nullptr) {
    REQUIRE(joined->room.roster_version == proposed.backfill->roster_version);
    for (const ticket_waiting& sitting : joined->room.tickets) {
      tickets[sitting.serial] = {sitting.body.unpack(), now() - created_.at(sitting.serial)};
    }
  }
  REQUIRE_THAT(joined ? broken_backfill_rules(book, mode, tickets, joined->room.players,
                                              proposed.players, earlier)
                      : broken_rules(book, mode, tickets, proposed.players, earlier),
               Catch::Equals(std::vector<std::string>{}));
  record(joined ? joined->room.match : id, mode, proposed, tickets);
  return true;
}

void queue_fixture::record(match_id id, const std::string& mode, const proposal& proposed,
                           const std::map<ticket_serial, checked_ticket>& tickets) {
  made_match& made = (proposed.backfill ? backfills : matches)
                         .emplace_back(made_match{
                             .at = now(), .mode = mode, .players = proposed.players, .id = id});
  for (const team_lineup& team : proposed.players.teams) {
    team_tickets names;
    made.player_ids.emplace_back();
    for (const seat& taken : team.seats) {
      const ticket_request& request = tickets.at(taken.ticket).request;
      const player_request& player = request.players[taken.player];
      const auto ping = player.latency.find(proposed.players.region);
      CHECK(taken.latency.value_or(-1) == (ping == player.latency.end() ? -1 : ping->second));
      names.insert(request.id);
      made.roles[player.id] = taken.role;
      made.player_ids.back().insert(player.id);
      ways_out_[player.id] = {id, player.id, request.id};
    }
    made.teams.insert(names);
  }
}

ticket_view queue_fixture::view(const std::string& id) const {
  return ledger_.view(serials_.at(id));
}

bool queue_fixture::waits(const std::string& id) const {
  return view(id).state == ticket_state::waiting;
}

explanation queue_fixture::explain(const std::string& id) const {
  const queue_id first = ledger_.summary_of(serials_.at(id))->queues.at(0);
  return queues_.at(first).explain(serials_.at(id), ledger_.now()).value();
}

const made_match& queue_fixture::only_match() const {
  REQUIRE(matches.size() == 1);
  return matches.front();
}

}  // namespace greenroom
