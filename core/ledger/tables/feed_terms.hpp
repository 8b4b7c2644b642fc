#pragma once

#include <cstdint>
#include <map>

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

  bool operator==(const feed_terms&) const = default;
  GREENROOM_FIELDS(from_)

private:
  std::map<event_id, std::uint64_t> from_;
};

}  // namespace greenroom
