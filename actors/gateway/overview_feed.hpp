#pragma once

#include <deque>
#include <map>

#include "actors/gateway/overview.hpp"

namespace greenroom {

/// The latest matches of each queue, which the ledger could only tell by a walk through its feed.
class overview_feed {
public:
  static constexpr std::size_t matches_shown = 16;
  static constexpr std::size_t matches_shown_of_each_queue = 3;
  static constexpr std::size_t matches_shown_of_one_queue = 6;

  /// To be called after each batch.
  void follow(const ledger& copy);

  // Newest first, and only those that began within the retention time.
  [[nodiscard]] std::vector<recent_match> view_matches(const ledger& copy) const;
  [[nodiscard]] std::vector<recent_match> view_matches(const ledger& copy, queue_id queue) const;

private:
  std::optional<feed_cursor> followed_;
  std::map<queue_id, std::deque<event_id>> match_starts_;  ///< Newest first.
};

}  // namespace greenroom
