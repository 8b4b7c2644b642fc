#include "queue_fixture.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "core/matching/admission.hpp"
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

queue_fixture::queue_fixture(std::string_view keys) {
  ledger_.apply(batch{.position = 1, .roster = {take_over{{node_token{1}, "n1"}}}});
  change_rules(keys);
}

void queue_fixture::change_rules(std::string_view keys) {
  const std::string text = fmt::format("retention = '24h'\n[modes.game]\n{}", keys);
  ledger_.apply(load_rules{parse_rules(text, "rules"), true});
  rebuild_queues();
}

void queue_fixture::fail_over() {
  ledger_ = ledger{decode_snapshot(encode_snapshot(ledger_.state()))};
  rebuild_queues();
}

void queue_fixture::rebuild_queues() {
  queues_.clear();
  for (const auto& [name, id] : ledger_.rules()->queues)
    queues_.emplace(id, ledger_.assignment(id));
  for (ticket_serial serial{}; serial < ledger_.state().last_serial;) {
    const ticket_record* ticket = ledger_.state().tickets.find(next_id(serial));
    if (ticket == nullptr || ticket->state != ticket_state::waiting) continue;
    for (const queue_id queue : ticket->queues) {
      queues_.at(queue).follow(ledger_.waiting_event(serial), ledger_.now());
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
    for (const proposal& proposed : decided.proposals)
      commit(ledger_.assignment(id).name.mode, proposed);
    for (const drop_ticket& drop : decided.drops) REQUIRE_FALSE(ledger_.apply(drop).refused);
    deliver_events();
  }
  return searches > before;
}

void queue_fixture::deliver_events() {
  for (const addressed_event& told : ledger_.take_changes().events) {
    if (queues_.contains(told.queue)) queues_.at(told.queue).follow(told.event, ledger_.now());
  }
}

void queue_fixture::commit(const std::string& mode, const proposal& proposed) {
  std::map<ticket_serial, checked_ticket> tickets;
  for (const ticket_serial serial : proposed.players.tickets()) {
    const ticket_view seen = ledger_.view(serial);
    tickets[serial] = {seen.body.unpack(), seen.waited};
  }
  std::vector<earlier_match> earlier;
  for (const made_match& before : matches) {
    const duration ago = now() - before.at;
    if (before.mode == mode && ago < ledger_.rules()->book.modes.at(mode).avoid_rematch) {
      earlier.push_back({before.player_ids, ago});
    }
  }
  REQUIRE_THAT(broken_rules(ledger_.rules()->book, mode, tickets, proposed.players, earlier),
               Catch::Equals(std::vector<std::string>{}));

  const auto id = mint<match_id>(incarnation{1}, ++minted_);
  REQUIRE_FALSE(ledger_.apply(claim_tickets{id, proposed, 10s}).refused);
  REQUIRE_FALSE(ledger_.apply(commit_match{id}).refused);

  made_match& made = matches.emplace_back(made_match{now(), mode, proposed.players});
  for (const team_lineup& team : proposed.players.teams) {
    team_tickets names;
    made.player_ids.emplace_back();
    for (const seat& taken : team.seats) {
      const ticket_request& request = tickets.at(taken.ticket).request;
      names.insert(request.id);
      made.roles[request.players[taken.player].id] = taken.role;
      made.player_ids.back().insert(request.players[taken.player].id);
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
  const queue_id first = ledger_.state().tickets.find(serials_.at(id))->queues.at(0);
  return queues_.at(first).explain(serials_.at(id), ledger_.now()).value();
}

const made_match& queue_fixture::only_match() const {
  REQUIRE(matches.size() == 1);
  return matches.front();
}

}  // namespace greenroom
