#pragma once

// What the ledger hands to history.

#include <memory>
#include <string>
#include <vector>

#include "messages/erasure.hpp"
#include "messages/views.hpp"

namespace greenroom {

struct history_match {
  std::shared_ptr<const match_view> view;  ///< Its `tickets` include those of `departed`.
  /// All, once it has closed. Until then, those that the page is about.
  std::vector<departure> departed;
  /// Only while it has no result, since one that comes late still has those players' ids.
  std::vector<erased_seat> erased;
};

/// A run of the feed's events, and all that they are about, as that stood when the page was taken.
struct history_page {
  feed_cursor after;
  /// Without their tickets and matches. None if it only marks a gap.
  std::vector<event_view> events;
  std::vector<ticket_view> tickets;  ///< Each once, in order of serial, with those of the matches.
  std::vector<history_match> matches;  ///< Each once, and none that is still forming.
  calendar_time date{};
  std::size_t bytes = 0;  ///< Roughly what it keeps in memory.

  [[nodiscard]] feed_cursor last() const { return events.empty() ? after : events.back().cursor(); }
};

/// Where a feed begins, and the last place of each of its terms, oldest first.
struct feed_outline {
  std::uint64_t cluster = 0;  ///< The same for a journal and for what is restored from it.
  feed_cursor start;
  std::vector<feed_cursor> term_ends;
};

/// An erasure that history has yet to carry out. What the player has done since is not part of it.
struct player_erasure {
  std::string player;
  event_id event{};
  ticket_serial last_ticket{};
};

}  // namespace greenroom
