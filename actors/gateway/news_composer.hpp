#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actors/cluster/replica.hpp"
#include "actors/gateway/change_filter.hpp"
#include "actors/gateway/ledger_news.hpp"
#include "actors/gateway/overview_recorder.hpp"
#include "core/estimates/wait_estimates.hpp"

namespace greenroom {

/// Gathers what a node's gateway hears from its ledger: the answers to its writes and reads, the
/// changes that its clients may follow, and the node's status. It runs beside the ledger.
class news_composer {
public:
  /// What an `explain_ticket` has yet to hear from one queue.
  struct open_question {
    std::uint64_t number = 0;
    queue_id queue{};
    ticket_serial ticket{};
  };

  /// `node` is this node's name.
  news_composer(const replica& source, std::string node)
      : source_{source}, overview_{std::move(node)} {}

  void heed(followed_kinds followed) { filter_.heed(followed); }
  void add_reads(replica::barrier barrier, std::vector<ledger_query> queries);
  /// Answers, in order, the reads whose barrier has been passed or has failed.
  [[nodiscard]] std::vector<open_question> answer_reads();

  // For each batch, these are called in this order.
  void follow_waits(const ledger_changes& changes) { estimates_.follow(copy(), changes); }
  void answer_writes(std::span<const command> commands, std::span<const outcome> outcomes);
  void answer_decided(const decided_request& decided);
  void add_changes(ledger_changes& changes);

  /// The gateway may have missed changes, and has to say again which leases it keeps.
  void note_rejoining() { news_.rejoined = true; }
  /// A snapshot has taken the place of the node's ledger.
  void start_afresh();

  /// Empty if there is nothing to tell.
  [[nodiscard]] std::optional<ledger_news> take(node_status present);
  /// Whether the gateway was last told that the node can answer.
  [[nodiscard]] bool can_answer() const { return status_.rules != nullptr; }
  /// Where the feed ended at the last `add_changes`.
  [[nodiscard]] event_id last_event() const { return last_event_; }

private:
  struct waiting_reads {
    replica::barrier barrier = 0;
    std::vector<ledger_query> queries;
  };

  [[nodiscard]] const ledger& copy() const { return source_.copy(); }

  const replica& source_;
  overview_recorder overview_;
  wait_estimates estimates_;
  change_filter filter_;
  std::deque<waiting_reads> reads_;
  ledger_news news_;
  node_status status_;
  event_id last_event_{};
};

}  // namespace greenroom
