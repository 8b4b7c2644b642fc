#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "core/halls/inline_halls.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {

using names = std::vector<std::string>;

/// A ledger with the hall mode `live`, and its queues and halls. A ticket is named after its first
/// player. Every match is held against the independent rule checker.
class hall_fixture {
public:
  /// `keys` go under `[modes.live]`, after `kind = "hall"`.
  explicit hall_fixture(const std::string& keys = "");

  [[nodiscard]] static ticket_request solo(const std::string& player, names idols = {});
  [[nodiscard]] static ticket_request party(const names& players);

  /// Admits and creates the ticket. Only a private hall does anything yet.
  outcome submit(const ticket_request& request, std::optional<party_origin> origin = {});
  /// Applies the command and, if a hall has to rule on it, settles and gives what came of that.
  outcome ask(const command& asked);
  /// Requires that the ticket is taken, and then settles.
  void join(const ticket_request& request);
  void join(const std::string& player, names idols = {}) { join(solo(player, std::move(idols))); }
  void leave(const std::string& ticket);

  /// Lets each queue and its halls decide once. What they decide is in flight until `land`.
  void decide();
  /// Applies the oldest command in flight.
  void land();
  /// Decides and lands until nothing more happens at this time.
  void settle();
  void pass(duration span);

  void change_rules(const std::string& keys);
  /// Goes on from a snapshot, with new queues that know only what the ledger tells them.
  void restart();

  [[nodiscard]] ticket_view ticket(const std::string& id) const;
  [[nodiscard]] ticket_state state_of(const std::string& id) const { return ticket(id).state; }
  /// The players of the ticket's hall or match, each as "id" or "id:idol".
  [[nodiscard]] names company_of(const std::string& id) const;
  [[nodiscard]] std::uint64_t count(const std::string& table) const;
  void check_nothing_is_left();

  ledger book;
  std::map<queue_id, inline_halls> queues;
  std::deque<command> in_flight;
  bool commits = true;  ///< Otherwise a claim stays open.
  std::size_t matches = 0;
  std::vector<decided_request> decided;

private:
  void start_queues();
  void deliver_events();
  void audit(match_id id);
  [[nodiscard]] cluster_time next_due() const;

  std::uint64_t minted_ = 0;
};

}  // namespace greenroom
