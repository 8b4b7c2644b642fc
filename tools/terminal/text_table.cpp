#include "tools/terminal/text_table.hpp"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>

#include "core/invariant.hpp"
#include "node/system/printable.hpp"

namespace greenroom {
namespace {

std::size_t characters_in(const std::string& utf8) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(utf8, starts_character));
}

bool is_figure(const std::string& cell) {
  return cell.empty() || cell == "-" || absl::ascii_isdigit(cell.front());
}

}  // namespace

text_table::text_table(std::vector<std::string> headings) {
  rows_.push_back(std::move(headings));
}

void text_table::add(std::vector<std::string> cells) {
  invariant(cells.size() == rows_.front().size(), "a row has one cell for each heading");
  for (std::string& cell : cells) cell = printable(std::move(cell));
  rows_.push_back(std::move(cells));
}

std::string text_table::to_string() const {
  std::vector<std::string> lines(rows_.size());
  for (std::size_t column = 0; column < rows_.front().size(); ++column) {
    std::size_t width = 0;
    bool figures = rows_.size() > 1;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      width = std::max(width, characters_in(rows_[row][column]));
      figures = figures && (row == 0 || is_figure(rows_[row][column]));
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::string& cell = rows_[row][column];
      const std::string padding(width - characters_in(cell), ' ');
      lines[row] += (figures ? padding + cell : cell + padding) + "  ";
    }
  }
  std::string text;
  for (std::string& line : lines) {
    absl::StripTrailingAsciiWhitespace(&line);
    text += line + '\n';
  }
  return text;
}

}  // namespace greenroom
