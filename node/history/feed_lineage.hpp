#pragma once

#include <vector>

#include "node/history/loading.hpp"

namespace greenroom {

/// A part of the present feed that one run has.
struct feed_stretch {
  std::uint32_t run = 0;
  feed_cursor start;
  event_id last{UINT64_MAX};

  /// Whether that is its start, or the place after one of its run's events.
  [[nodiscard]] bool has_place(sql_database& database, const feed_cursor& place) const;
};

/// Where history has the present feed. A restored journal's feed begins as the backup's did, so
/// its older events are those of an earlier run, up to the fork.
class feed_lineage {
public:
  feed_lineage(sql_database& database, const history_header& header);

  [[nodiscard]] feed_cursor oldest() const { return stretches_.front().start; }
  /// The one with the event that follows a place, which is not before the oldest.
  [[nodiscard]] feed_stretch stretch_after(event_id place) const;
  /// Whether the event with that key is of the present feed, and no restore has undone it.
  [[nodiscard]] bool has_event(std::uint64_t key) const;

private:
  std::vector<feed_stretch> stretches_;
};

}  // namespace greenroom
