#pragma once

#include <deque>
#include <map>

#include "actors/gateway/overview.hpp"

namespace greenroom {

/// What the overview keeps of the ledger's feed, because the ledger could only tell it by a walk
/// through all of its tickets or events.
class overview_feed {
public:
  static constexpr std::size_t matches_shown = 16;
  static constexpr std::size_t matches_shown_of_each_queue = 3;
  static constexpr std::size_t matches_shown_of_one_queue = 6;

  /// To be called after each batch. Where it has missed events, it counts the tickets afresh.
  void follow(const ledger& copy);

  /// A ticket that waits in several queues counts once.
  [[nodiscard]] std::uint64_t live_tickets() const { return live_tickets_; }

  // Newest first, and only those that began within the retention time.
  [[nodiscard]] std::vector<recent_match> view_matches(const ledger& copy) const;
  [[nodiscard]] std::vector<recent_match> view_matches(const ledger& copy, queue_id queue) const;

private:
  std::optional<feed_cursor> followed_;
  std::uint64_t live_tickets_ = 0;
  std::map<queue_id, std::deque<event_id>> match_starts_;  ///< Newest first.
};

}  // namespace greenroom
