#pragma once

#include <deque>
#include <optional>

#include "tests/chaos/harness/crowd.hpp"
#include "tests/chaos/harness/link_relay.hpp"
#include "tests/processes/test_cluster.hpp"
#include "tests/processes/test_postgres.hpp"
#include "tools/local/local_etcd.hpp"

namespace greenroom {

enum class chaos_store : std::uint8_t { sqlite, etcd, postgres };

struct chaos_plan {
  chaos_store store = chaos_store::etcd;
  /// Whether links, and calls to the store, pass through relays that can cut them.
  bool with_relays = false;
  /// Far more often than by default, so that faults fall into snapshots and trims.
  std::uint64_t snapshot_every = 500;
  crowd_plan players;
};

struct chaos_verdict {
  std::vector<std::string> breaches;
  std::uint64_t acknowledged = 0;
  std::uint64_t matched = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t expired = 0;
  std::uint64_t events_in_history = 0;
  std::uint64_t repeated = 0;  ///< Requests whose first try had an unknown outcome.
  duration longest_repeat{};   ///< From the first try of such a request to its last.
};

/// Three real nodes under load from a crowd, and their journal.
class chaos_cluster {
public:
  static constexpr std::size_t size = 3;

  /// Returns once the first match is made.
  explicit chaos_cluster(const chaos_plan& plan);

  [[nodiscard]] test_cluster& nodes() { return nodes_; }
  [[nodiscard]] local_etcd& etcd() { return etcd_.value(); }
  /// Null on another store.
  [[nodiscard]] test_postgres* postgres() { return postgres_.get(); }
  [[nodiscard]] crowd& players() { return crowd_.value(); }

  void kill_node(std::size_t node);
  void start_node(std::size_t node);
  /// SIGTERM, then a new start. Throws unless it stops with status 0.
  void restart_node(std::size_t node);

  /// What becomes of the links that others dial to this node, and of its own calls to the store.
  void set_links_to(std::size_t node, link_relay::condition wanted);
  void set_journal_of(std::size_t node, link_relay::condition wanted);

  /// Waits until every node and member is ready, and a new ticket has been matched.
  void recover();

  /// Ends the load, waits for retention to pass, and runs the checkers.
  [[nodiscard]] chaos_verdict judge();

private:
  void route_through_relays(std::size_t node);

  std::optional<local_etcd> etcd_;
  std::unique_ptr<test_postgres> postgres_;
  test_cluster nodes_;
  std::deque<link_relay> link_relays_;
  std::deque<std::deque<link_relay>> journal_relays_;
  std::string feed_start_;
  std::optional<crowd> crowd_;
};

/// Each node's counts and queue sizes, once they are all zero or `patience` has run out.
[[nodiscard]] decltype(history::final_counts) counts_at_rest(test_cluster& cluster,
                                                             duration patience);

}  // namespace greenroom
