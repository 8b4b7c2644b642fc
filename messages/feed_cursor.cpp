#include "messages/feed_cursor.hpp"

#include <utility>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace greenroom {

std::string to_string(const feed_cursor& cursor) {
  if (cursor.term == 0) return absl::StrCat(number_of(cursor.after));
  return absl::StrCat(number_of(cursor.after), "-", absl::Hex(cursor.term, absl::kZeroPad16));
}

std::optional<feed_cursor> parse_feed_cursor(std::string_view text) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(std::string{text}, absl::MaxSplits('-', 1));
  std::uint64_t after = 0;
  std::uint64_t term = 0;
  if (!absl::SimpleAtoi(parts.first, &after) ||
      (!parts.second.empty() && !absl::SimpleHexAtoi(parts.second, &term))) {
    return std::nullopt;
  }
  return feed_cursor{event_id{after}, term};
}

}  // namespace greenroom
