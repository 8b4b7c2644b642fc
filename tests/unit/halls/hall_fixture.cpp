#include "hall_fixture.hpp"

#include <algorithm>
#include <utility>

#include "core/matching/tickets/admission.hpp"
#include "node/config/rules_file.hpp"
#include "tests/support/rule_checker.hpp"

namespace greenroom {

hall_fixture::hall_fixture(const std::string& keys) {
  book.apply(batch{.position = 1, .member_changes = {take_over{{node_token{1}, "n1"}}}});
  change_rules(keys);
}

ticket_request hall_fixture::solo(const std::string& player, names idols) {
  return {.id = player, .mode = "live", .players = {{.id = player, .idols = std::move(idols)}}};
}

ticket_request hall_fixture::party(const names& players) {
  ticket_request request{.id = players.front(), .mode = "live"};
  for (const std::string& player : players) request.players.push_back({.id = player});
  return request;
}

outcome hall_fixture::submit(const ticket_request& request, std::optional<party_origin> origin) {
  auto admitted = admit(*book.rules(), request);
  if (const auto* error = std::get_if<error_view>(&admitted)) return refuse(error->why);
  std::get<create_ticket>(admitted).party = std::move(origin);
  return ask(std::get<create_ticket>(std::move(admitted)));
}

outcome hall_fixture::ask(const command& asked) {
  const outcome first = book.apply(asked);
  const auto* request = std::get_if<hall_request_id>(&first.subject);
  if (request == nullptr) return first;
  settle();
  const auto last = std::ranges::find(decided, *request, &decided_request::id);
  REQUIRE((last != decided.end()));
  return last->result;
}

void hall_fixture::join(const ticket_request& request) {
  REQUIRE(submit(request).is_new);
  settle();
}

void hall_fixture::leave(const std::string& ticket) {
  REQUIRE_FALSE(book.apply(cancel_ticket{ticket}).refused);
  settle();
}

void hall_fixture::deliver_events() {
  const ledger_changes changes = book.take_changes();
  for (const addressed_event& told : changes.events) {
    const auto queue = queues.find(told.queue);
    if (queue != queues.end()) queue->second.follow(told.event, book.now());
  }
  decided.insert(decided.end(), changes.decided.begin(), changes.decided.end());
}

void hall_fixture::decide() {
  deliver_events();
  for (auto& [id, queue] : queues) {
    inline_halls::decisions made = queue.search(book.now());
    for (seat_tickets& seating : made.seatings) in_flight.emplace_back(std::move(seating));
    for (rule_on_request& ruling : made.rulings) in_flight.emplace_back(std::move(ruling));
    for (drop_ticket& drop : made.drops) in_flight.emplace_back(std::move(drop));
    for (proposal& proposed : made.proposals) {
      const auto match = mint<match_id>(incarnation{1}, ++minted_);
      in_flight.emplace_back(claim_tickets{match, std::move(proposed), 10s});
      if (commits) in_flight.emplace_back(commit_match{match});
    }
  }
}

void hall_fixture::land() {
  const command next = std::move(in_flight.front());
  in_flight.pop_front();
  const outcome result = book.apply(next);
  // These are the ledger's last guards, which a hall never needs.
  for (const refusal guard :
       {refusal::invalid_request, refusal::hall_full, refusal::team_full, refusal::idol_taken}) {
    REQUIRE(result.refused != guard);
  }
  if (const auto* commit = std::get_if<commit_match>(&next); commit != nullptr && result.is_new) {
    audit(commit->match);
  }
}

void hall_fixture::audit(match_id id) {
  const auto match = book.view(id);
  std::map<ticket_serial, checked_ticket> tickets;
  for (const auto& [serial, body] : match->tickets) {
    tickets[serial] = {body.unpack(), book.view(serial).waited};
  }
  REQUIRE_THAT(broken_rules(book.rules()->book, match->mode, tickets, *match->players),
               Catch::Equals(names{}));
  ++matches;
}

void hall_fixture::settle() {
  constexpr int most_rounds = 1000;
  int rounds = 0;
  do {
    if (++rounds > most_rounds) FAIL("the halls never come to rest");
    decide();
    while (!in_flight.empty()) land();
    deliver_events();
  } while (next_due() <= book.now());
}

cluster_time hall_fixture::next_due() const {
  cluster_time due = never;
  for (const auto& [id, queue] : queues) due = std::min(due, queue.next_due());
  return due;
}

void hall_fixture::pass(duration span) {
  const cluster_time end = book.now() + span;
  for (settle(); book.now() < end; settle()) {
    book.advance(std::max(book.now(), std::min({end, next_due(), book.next_deadline()})));
  }
}

void hall_fixture::change_rules(const std::string& keys) {
  book.apply(load_rules{parse_rules("[modes.live]\nkind = \"hall\"\n" + keys, "test"), true});
  start_queues();
}

void hall_fixture::restart() {
  book = ledger{decode_snapshot(encode_snapshot(book.snapshot()))};
  in_flight.clear();
  start_queues();
}

void hall_fixture::start_queues() {
  std::ignore = book.take_changes();
  queues.clear();
  for (const auto& entry : book.rules()->queues) {
    const queue_id id = entry.second;
    if (book.assignment(id).mode().kind != mode_kind::hall) continue;
    inline_halls& queue = queues
                              .try_emplace(id, book.assignment(id),
                                           id_run_start<hall_id>(++minted_ << minted_count_bits))
                              .first->second;
    for (const addressed_event& told : book.private_halls_in(id))
      queue.follow(told.event, book.now());
    book.snapshot().tickets.for_each([&](ticket_serial serial, const ticket_record&) {
      if (const auto event = book.introduction(id, serial)) queue.follow(*event, book.now());
    });
  }
}

ticket_view hall_fixture::ticket(const std::string& id) const {
  return book.view(book.find_ticket(id).value());
}

names hall_fixture::company_of(const std::string& id) const {
  const ticket_view seen = ticket(id);
  names company;
  const auto add = [&](std::string_view player, const std::string& idol) {
    company.push_back(std::string{player} + (idol.empty() ? "" : ":" + idol));
  };
  if (seen.hall) {
    for (const hall_view::member& member : seen.hall->members) add(member.id, member.idol);
  } else if (seen.match) {
    for (const seat& taken : seen.match->players->teams.at(0).seats) {
      add(seen.match->player_in(taken), taken.idol);
    }
  }
  return company;
}

std::uint64_t hall_fixture::count(const std::string& table) const {
  return book.view_cluster().counts.at(table);
}

void hall_fixture::check_nothing_is_left() {
  pass(24h);
  for (const auto& entry : book.view_cluster().counts) {
    CAPTURE(entry.first);
    CHECK(entry.second == 0);
  }
  for (const auto& entry : queues)
    CHECK(entry.second.queue().entries() + entry.second.halls() == 0);
}

}  // namespace greenroom
