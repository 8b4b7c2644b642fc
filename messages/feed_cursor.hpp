#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/ids.hpp"

namespace greenroom {

/// A place in the feed. Another journal, or this one after a restore, has other events under the
/// same numbers, so a cursor also names the sequencer's term in which its event happened.
struct feed_cursor {
  event_id after{};
  std::uint64_t term = 0;  ///< Its `take_over::entropy`, which is zero for events of format 1.

  bool operator==(const feed_cursor&) const = default;
};

/// Such as "1042-9c41e07b5a3df218".
[[nodiscard]] std::string to_string(const feed_cursor& cursor);
[[nodiscard]] std::optional<feed_cursor> parse_feed_cursor(std::string_view text);

}  // namespace greenroom
