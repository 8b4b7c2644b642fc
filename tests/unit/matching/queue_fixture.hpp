#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/ledger/ledger.hpp"
#include "core/matching/match_queue.hpp"
#include "tests/support/rule_checker.hpp"

namespace greenroom {

/// A ticket named after its player.
[[nodiscard]] ticket_request solo(const std::string& id, std::optional<double> rating = 1500,
                                  std::vector<std::string> roles = {});

/// Its players are named `id`1, `id`2 and so on.
[[nodiscard]] ticket_request party(const std::string& id, const std::vector<double>& ratings);
[[nodiscard]] ticket_request party_of(int size, const std::string& id, double rating = 1500);

[[nodiscard]] ticket_request with(ticket_request request, attribute_map attributes);

using team_tickets = std::set<std::string>;

struct made_match {
  duration at{};
  std::string mode;
  lineup players;
  std::set<team_tickets> teams;
  std::map<std::string, std::string> roles;  ///< By player.
  std::vector<std::set<std::string>> player_ids;
};

/// A ledger and its queues in virtual time. Every match is held against the rule checker.
class queue_fixture {
public:
  /// The keys of a mode named "game", which tickets go to unless they name another.
  explicit queue_fixture(std::string_view keys = "");

  /// Searches at once.
  void enqueue(ticket_request request);
  /// As in one batch.
  void enqueue_all(std::vector<ticket_request> requests);
  void add_without_search(ticket_request request);
  void cancel(const std::string& id);
  void run_for(duration span);
  /// One call of each queue's `search` that is due. False if none was.
  bool search_once();
  /// New queues, rebuilt from a snapshot of the ledger.
  void fail_over();
  void change_rules(std::string_view keys);

  /// As "field: message", or empty for a ticket that would be taken.
  [[nodiscard]] std::string refusal_of(ticket_request request) const;
  [[nodiscard]] ticket_view view(const std::string& id) const;
  [[nodiscard]] bool waits(const std::string& id) const;
  [[nodiscard]] explanation explain(const std::string& id) const;
  [[nodiscard]] cluster_time next_due() const;
  [[nodiscard]] duration now() const { return ledger_.now().time_since_epoch(); }
  /// Fails the test unless there is exactly one.
  [[nodiscard]] const made_match& only_match() const;

  std::vector<made_match> matches;
  std::size_t searches = 0;

private:
  void rebuild_queues();
  void deliver_events();
  void commit(const std::string& mode, const proposal& proposed);

  ledger ledger_;
  std::map<queue_id, match_queue> queues_;
  std::map<std::string, ticket_serial> serials_;
  std::uint64_t minted_ = 0;
};

}  // namespace greenroom
