#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace greenroom {

/// Splits text into records as RFC 4180 does, with any separator and any line ending. It trims
/// cells, and skips records that have nothing in them. A copy reads on from the same place.
class csv_reader {
public:
  csv_reader(std::string_view text, char separator, std::size_t first_line)
      : rest_{text}, separator_{separator}, next_line_{first_line} {}

  /// False at the end. Throws `bad_line` for a quote that is not closed.
  bool next();

  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  /// Empty for a column that the record stops short of.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells_.size() ? std::string_view{cells_[column]} : std::string_view{};
  }
  /// The same, but with the spaces that were inside its quotes.
  [[nodiscard]] std::string_view untrimmed(std::size_t column) const;
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] char separator() const { return separator_; }

private:
  void read_cell();
  void read_quoted(std::string& cell);

  std::string_view rest_;
  char separator_;
  std::size_t next_line_;
  std::size_t line_ = 0;
  std::vector<std::string> cells_;
  std::vector<std::pair<std::size_t, std::string>> padded_;  ///< By column.
};

/// A reader that stands on the header: the first line near the top that `is_header` accepts, with
/// commas, semicolons or tabs between its cells.
[[nodiscard]] std::optional<csv_reader> find_header(
    std::string_view text, const std::function<bool(const std::vector<std::string>&)>& is_header);

/// A heading in lower case, without spaces, hyphens and underscores.
[[nodiscard]] std::string plain_heading(std::string_view heading);

/// How a file writes numbers: 1,234.5 or 1.234,5.
class number_style {
public:
  explicit number_style(char separator) : separator_{separator} {}

  /// Takes note of a cell that should hold a number.
  void observe(std::string_view cell);

  /// Empty for what is no finite number. Throws `bad_line` for one that could be read two ways,
  /// such as 1,500 in a file that has shown no decimal mark.
  [[nodiscard]] std::optional<double> read(std::string_view cell, std::size_t line) const;

private:
  char separator_;
  std::optional<char> decimal_mark_;
};

}  // namespace greenroom
