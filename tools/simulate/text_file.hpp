#pragma once

// What the readers of traces and of ratings share.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "node/codec/field.hpp"

namespace greenroom {

/// Whoever knows the file's name adds it.
class bad_line : public std::runtime_error {
public:
  bad_line(std::size_t number, const std::string& problem) : runtime_error{problem}, line{number} {}
  std::size_t line;
};

/// Throws `input_error`.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& file);

enum class text_format : std::uint8_t { blank, csv, json };

/// Drops a byte order mark from `text`. Throws `bad_line` for a file in UTF-16.
[[nodiscard]] text_format take_format(std::string_view& text);

/// Drops the first line from `text`, whatever its ending, and returns it without that ending.
[[nodiscard]] std::string_view take_line(std::string_view& text);

/// Visits each item of one JSON array, or else each line that is not blank, with the line on which
/// it starts. A `request_error` becomes a `bad_line`.
void each_json_record(std::string_view text,
                      const std::function<void(const field& value, std::size_t line)>& visit);

/// A short form of a cell for a message, in quotes.
[[nodiscard]] std::string quoted_cell(std::string_view cell);

}  // namespace greenroom
