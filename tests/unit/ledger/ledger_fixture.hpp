#pragma once

#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "core/ledger/ledger.hpp"

namespace greenroom {

/// A ledger with one node, and a duel mode in two regions.
struct ledger_fixture {
  static constexpr queue_id eu{0};
  static constexpr queue_id us{1};
  static constexpr duration retention = 1min;
  static constexpr duration timeout = 5min;
  static constexpr duration hold = 10s;

  ledger book;
  std::uint64_t minted = 0;

  ledger_fixture() {
    change_members({take_over{node(1)}});
    book.apply(load_rules{rules({"eu", "us"})});
  }

  static node_info node(std::uint64_t number, bool draining = false) {
    return {node_token{number}, "n" + std::to_string(number), "", draining};
  }

  static rulebook rules(std::vector<std::string> regions, duration avoid_rematch = {}) {
    rulebook made{.retention = retention};
    made.modes["duel"].regions = std::move(regions);
    made.modes["duel"].avoid_rematch = avoid_rematch;
    return made;
  }

  std::vector<submission_outcomes> change_members(std::vector<member_change> changes,
                                                  std::vector<submission> submissions = {}) {
    return book.apply(batch{.position = book.mark().position + 1,
                            .time = book.now(),
                            .member_changes = std::move(changes),
                            .submissions = std::move(submissions)});
  }

  [[nodiscard]] create_ticket creation(const std::string& id,
                                       const std::vector<std::string>& players,
                                       duration lease = {}) const {
    ticket_request request{.id = id, .mode = "duel", .lease = lease};
    for (const std::string& player : players) request.players.push_back({.id = player});
    create_ticket made{ticket_body{request}, book.rules()->version, {}, timeout, lease};
    for (const auto& [name, queue] : book.rules()->queues) made.queues.push_back(queue);
    return made;
  }

  /// A solo ticket, named after its player, in every queue.
  ticket_serial enqueue(const std::string& player, duration lease = {}) {
    const outcome made = book.apply(creation(player, {player}, lease));
    REQUIRE(made.is_new);
    return std::get<ticket_serial>(made.subject);
  }

  claim_tickets claim_of(const std::vector<ticket_serial>& tickets, queue_id queue = eu) {
    lineup players;
    for (const ticket_serial ticket : tickets) players.teams.push_back({.seats = {{ticket}}});
    return {mint<match_id>(incarnation{1}, ++minted),
            {queue, book.assignment(queue).epoch, players},
            hold};
  }

  match_id claim(const std::vector<ticket_serial>& tickets, queue_id queue = eu) {
    const claim_tickets asked = claim_of(tickets, queue);
    REQUIRE_FALSE(book.apply(asked).refused);
    return asked.match;
  }

  match_id play(const std::vector<ticket_serial>& tickets) {
    const match_id match = claim(tickets);
    REQUIRE_FALSE(book.apply(commit_match{match}).refused);
    return match;
  }

  void pass(duration span) { book.advance(book.now() + span); }

  [[nodiscard]] ticket_state state_of(ticket_serial ticket) const {
    return book.view(ticket).state;
  }

  void check_nothing_is_left() const {
    const cluster_view seen = book.view_cluster();
    for (const auto& [name, count] : seen.counts) {
      CAPTURE(name);
      CHECK(count == 0);
    }
    for (const cluster_view::queue& queue : seen.queues) CHECK(queue.waiting == 0);
  }
};

}  // namespace greenroom
