#include "tools/simulate/csv.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "tools/simulate/text_file.hpp"

namespace greenroom {
namespace {

constexpr std::size_t digits_in_group = 3;

/// Whether `digits` is a whole number in groups of three, such as 1,234,567.
bool is_grouped(std::string_view digits, char mark) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  if (digits.size() <= digits_in_group || digits.front() == '0' || digits.front() == mark)
    return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool between_groups = (digits.size() - i) % (digits_in_group + 1) == 0;
    if (between_groups ? digits[i] != mark : digits[i] < '0' || digits[i] > '9') return false;
  }
  return true;
}

/// 1 500,5 as 1500,5, with any of the spaces that locales put there. Other text stays as it is.
std::string without_grouping_spaces(std::string_view cell) {
  std::string plain{cell};
  if (cell.find_first_of(" \xc2\xe2") == std::string_view::npos) return plain;
  absl::StrReplaceAll({{"\u00a0", " "}, {"\u202f", " "}}, &plain);
  const std::string_view whole = std::string_view{plain}.substr(0, plain.find_first_of(".,"));
  if (is_grouped(whole, ' ') && plain.rfind(' ') < whole.size()) std::erase(plain, ' ');
  return plain;
}

}  // namespace

bool csv_reader::next() {
  while (!rest_.empty()) {
    line_ = next_line_++;
    cells_.clear();
    padded_.clear();
    for (bool more = true; more;) {
      read_cell();
      more = rest_.starts_with(separator_);
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    }
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (!cells_.empty()) return true;
  }
  return false;
}

std::string_view csv_reader::untrimmed(std::size_t column) const {
  const auto found =
      std::ranges::find_if(padded_, [&](const auto& it) { return it.first == column; });
  return found == padded_.end() ? cell(column) : found->second;
}

void csv_reader::read_cell() {
  std::string& cell = cells_.emplace_back();
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  if (rest_.starts_with('"')) read_quoted(cell);
  if (!cell.empty() && (absl::ascii_isblank(cell.front()) || absl::ascii_isblank(cell.back()))) {
    padded_.emplace_back(cells_.size() - 1, cell);
  }
  const auto ends_cell = [this](char c) { return c == separator_ || c == '\r' || c == '\n'; };
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if(rest_, ends_cell) - rest_.begin());
  cell += rest_.substr(0, length);
  rest_.remove_prefix(length);
  cell.erase(cell.find_last_not_of(" \t") + 1);
  cell.erase(0, cell.find_first_not_of(" \t"));
}

void csv_reader::read_quoted(std::string& cell) {
  while (true) {
    const std::size_t end = rest_.find('"', 1);
    if (end == std::string_view::npos) throw bad_line{line_, "a quote is never closed"};
    const std::string_view part = rest_.substr(1, end - 1);
    cell += part;
    next_line_ += static_cast<std::size_t>(std::ranges::count(part, '\n'));
    rest_.remove_prefix(end + 1);
    if (!rest_.starts_with('"')) return;
    cell += '"';
  }
}

std::optional<csv_reader> find_header(
    std::string_view text, const std::function<bool(const std::vector<std::string>&)>& is_header) {
  constexpr std::size_t most_lines_above_header = 20;
  for (std::size_t line = 1; line <= most_lines_above_header && !text.empty(); ++line) {
    const std::string_view from_here = text;
    const std::string_view content = take_line(text);
    for (const char separator : {',', ';', '\t'}) {
      csv_reader trial{content, separator, line};
      if (std::ranges::count(content, '"') % 2 != 0 || !trial.next()) break;
      if (!is_header(trial.cells())) continue;
      csv_reader header{from_here, separator, line};
      header.next();
      return header;
    }
  }
  return std::nullopt;
}

std::string plain_heading(std::string_view heading) {
  std::string plain = absl::AsciiStrToLower(std::string{heading});
  std::erase_if(plain, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  return plain;
}

void number_style::observe(std::string_view cell) {
  if (decimal_mark_) return;
  const std::size_t last = cell.find_last_of(".,");
  if (last == std::string_view::npos || is_grouped(cell, cell[last])) return;
  if (without_grouping_spaces(cell).find_first_not_of("+-0123456789.,") == std::string::npos) {
    decimal_mark_ = cell[last];
  }
}

std::optional<double> number_style::read(std::string_view cell, std::size_t line) const {
  // Semicolons separate cells where the comma is the decimal mark.
  const char decimal = decimal_mark_.value_or(separator_ == ';' ? ',' : '.');
  const char group = decimal == '.' ? ',' : '.';
  std::string plain = without_grouping_spaces(cell.substr(cell.starts_with('+') ? 1 : 0));
  if (plain.find(group) != std::string::npos) {
    if (!is_grouped(std::string_view{plain}.substr(0, plain.find(decimal)), group)) {
      return std::nullopt;
    }
    if (std::erase(plain, group) == 1 && !decimal_mark_ && separator_ != ',') {
      throw bad_line{line,
                     quoted_cell(cell) + " could have a decimal mark or a thousands separator"};
    }
  }
  std::ranges::replace(plain, decimal, '.');

  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error != std::errc{} || end != plain.data() + plain.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace greenroom
