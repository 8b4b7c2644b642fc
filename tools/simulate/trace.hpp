#pragma once

// A trace is a list of arrivals, as CSV or as JSON Lines. docs/simulate.md has the formats.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/result.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

struct trace_row {
  /// On the trace's clock: the seconds that it gives or, for timestamps, from the earliest.
  duration time{};
  std::size_t line = 0;
  ticket_request request;                ///< Its id and its mode may be empty.
  std::optional<duration> cancel_after;  ///< How long its players are willing to wait.
};

struct trace {
  std::string name;             ///< For messages.
  std::vector<trace_row> rows;  ///< By time, and then by line. Never empty.

  /// Sends every row to one mode, and to no other.
  void send_to(const std::string& mode);

  /// Gives players who bring no rating theirs from a list, for one mode or, without a name, for
  /// all.
  void add_ratings(const std::string& mode, const std::vector<rated_player>& known);
};

/// Throws `input_error`, naming the line and the column or field.
[[nodiscard]] trace parse_trace(std::string_view text, std::string name);
[[nodiscard]] trace read_trace(const std::filesystem::path& file);

}  // namespace greenroom
