#pragma once

// What the readers of the two formats share.

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "node/offline/trace.hpp"

namespace greenroom {

/// `parse_trace` adds the trace's name.
class bad_line : public std::runtime_error {
public:
  bad_line(std::size_t number, const std::string& problem) : runtime_error{problem}, line{number} {}
  std::size_t line;
};

/// Both give the rows in the order of the file.
[[nodiscard]] std::vector<trace_row> read_csv_rows(std::string_view text);
[[nodiscard]] std::vector<trace_row> read_json_rows(std::string_view text);

[[nodiscard]] duration time_from_seconds(double seconds, std::size_t line);

/// Sets each row's time from its timestamp, in seconds from the earliest.
void read_timestamps(const std::vector<std::string>& stamps, std::vector<trace_row>& rows);

/// A short form of a cell for a message, in quotes.
[[nodiscard]] std::string quoted_cell(std::string_view cell);

}  // namespace greenroom
