#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "messages/feed_cursor.hpp"
#include "messages/fields.hpp"

namespace greenroom {

/// Which sequencer's term each place in the feed belongs to.
class feed_terms {
public:
  /// The places from `first` on are this term's. Terms that ended before `oldest_kept` are dropped.
  void begin(std::uint64_t term, event_id first, event_id oldest_kept) {
    from_[first] = term;
    const auto later = from_.upper_bound(oldest_kept);
    if (later != from_.begin()) from_.erase(from_.begin(), std::prev(later));
  }

  [[nodiscard]] feed_cursor cursor_at(event_id place) const {
    const auto later = from_.upper_bound(place);
    return {place, later == from_.begin() ? 0 : std::prev(later)->second};
  }

  /// The last place of each term that has a place from `first` to `last`, oldest first.
  [[nodiscard]] std::vector<feed_cursor> ends_within(event_id first, event_id last) const {
    std::vector<feed_cursor> ends;
    for (auto later = from_.upper_bound(first); later != from_.upper_bound(last); ++later) {
      ends.push_back(cursor_at(event_id{number_of(later->first) - 1}));
    }
    ends.push_back(cursor_at(last));
    return ends;
  }

  bool operator==(const feed_terms&) const = default;
  GREENROOM_FIELDS(from_)

private:
  std::map<event_id, std::uint64_t> from_;
};

}  // namespace greenroom
