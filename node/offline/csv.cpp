#include "node/offline/csv.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "node/offline/trace_formats.hpp"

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

}  // namespace

bool csv_reader::next() {
  while (!rest_.empty()) {
    line_ = next_line_++;
    cells_.clear();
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

void csv_reader::read_cell() {
  std::string& cell = cells_.emplace_back();
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  if (rest_.starts_with('"')) read_quoted(cell);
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

void number_style::observe(std::string_view cell) {
  if (decimal_mark_) return;
  const std::size_t last = cell.find_last_of(".,");
  if (last == std::string_view::npos || is_grouped(cell, cell[last])) return;
  if (cell.find_first_not_of("+-0123456789.,") == std::string_view::npos)
    decimal_mark_ = cell[last];
}

std::optional<double> number_style::read(std::string_view cell, std::size_t line) const {
  // Semicolons separate cells where the comma is the decimal mark.
  const char decimal = decimal_mark_.value_or(separator_ == ';' ? ',' : '.');
  const char group = decimal == '.' ? ',' : '.';
  std::string plain{cell.substr(cell.starts_with('+') ? 1 : 0)};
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
