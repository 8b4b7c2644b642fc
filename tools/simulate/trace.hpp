#pragma once

// A trace is a list of arrivals, as CSV or as JSON. docs/simulate.md has the formats.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/result.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

/// What a ticket's players do when they are offered a match.
enum class check_answer : std::uint8_t {
  accepted,
  declined,
  no_answer,
  pending,  ///< The recording ended during the check.
};

/// As a trace spells it.
[[nodiscard]] std::string_view to_string(check_answer answer);

struct trace_row {
  /// On the trace's clock: the seconds that it gives or, for timestamps, from the earliest.
  duration time{};
  std::size_t line = 0;
  ticket_request request;                ///< Its id and its mode may be empty.
  std::optional<duration> cancel_after;  ///< How long its players are willing to wait.
  check_answer answer = check_answer::accepted;
  std::optional<duration> check_took;  ///< Until all had accepted, or until it declined.
  std::optional<duration> seen_for;    ///< Until it ended, or the recording did.
};

struct trace {
  std::string name;             ///< For messages.
  std::vector<trace_row> rows;  ///< By time, and then by line. Never empty.

  /// The last moment that a recording saw. Empty for a trace that does not say.
  [[nodiscard]] std::optional<duration> recorded_until() const;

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
