#pragma once

// What the readers of the two formats share.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tools/simulate/text_file.hpp"
#include "tools/simulate/trace.hpp"

namespace greenroom {

/// Both give the rows in the order of the file.
[[nodiscard]] std::vector<trace_row> read_csv_rows(std::string_view text);
[[nodiscard]] std::vector<trace_row> read_json_rows(std::string_view text);

[[nodiscard]] duration time_from_seconds(double seconds, std::size_t line);
[[nodiscard]] duration span_from_seconds(std::string_view name, double seconds, std::size_t line);
[[nodiscard]] check_answer read_check_answer(std::string_view text, std::size_t line);

/// Sets each row's time from its timestamp, in seconds from the earliest.
void read_timestamps(const std::vector<std::string>& stamps, std::vector<trace_row>& rows);

}  // namespace greenroom
