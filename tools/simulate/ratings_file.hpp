#pragma once

// One mode's ratings as CSV or JSON Lines. docs/ratings.md has the formats.

#include <string>
#include <string_view>
#include <vector>

#include "messages/result.hpp"

namespace greenroom {

struct ratings_file {
  std::vector<rated_player> players;  ///< Each once, in the file's order. Never empty.
  std::vector<std::string> ignored_columns;
};

/// Throws `input_error`, naming the line, unless a node would take every row.
[[nodiscard]] ratings_file parse_ratings(std::string_view text, const std::string& name);

inline constexpr std::string_view ratings_csv_header = "player,rating,deviation,volatility,games\n";

/// Neither has a line ending, and `parse_ratings` reads both back exactly. In CSV, an id that a
/// spreadsheet would take for a formula gets an apostrophe before it.
[[nodiscard]] std::string rating_as_csv(const rated_player& rated);
[[nodiscard]] std::string rating_as_json(const rated_player& rated);

}  // namespace greenroom
