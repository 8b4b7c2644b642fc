#include "node/offline/trace.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "node/api/encoding.hpp"
#include "node/api/ticket_requests.hpp"
#include "node/offline/trace_formats.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr double farthest_second = 1e13;
constexpr std::size_t longest_quotation = 40;
constexpr std::size_t longest_timestamp = 64;

std::vector<trace_row> read_rows(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw bad_line{1, "the file is UTF-16; save it as UTF-8"};
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text[first] == '{' ? read_json_rows(text) : read_csv_rows(text);
}

}  // namespace

std::string quoted_cell(std::string_view cell) {
  return json_string(cell.substr(0, longest_quotation));
}

duration time_from_seconds(double seconds, std::size_t line) {
  if (std::abs(seconds) > farthest_second) throw bad_line{line, "time is too large for seconds"};
  return from_seconds(seconds);
}

std::vector<trace_row> read_json_rows(std::string_view text) {
  std::vector<trace_row> rows;
  std::vector<std::string> stamps;
  document_parser parser;
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::string_view content = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), content.size() + 1));
    if (content.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    try {
      const msgpack::object object = parser.parse(content, encoding::json);
      const field whole{object};
      trace_row& row = rows.emplace_back(
          trace_row{.line = line, .request = read_ticket_request(whole, {"time"})});
      const record fields{whole};
      const field time = fields.need("time");
      if (time.raw().type == msgpack::type::STR) {
        stamps.emplace_back(time.text(longest_timestamp));
      } else {
        row.time = time_from_seconds(time.number(), line);
      }
    } catch (const request_error& error) {
      throw bad_line{line, error.what()};
    }
    if (!stamps.empty() && stamps.size() != rows.size()) {
      throw bad_line{line, "time is in seconds on some lines, and a timestamp on others"};
    }
  }
  if (!stamps.empty()) read_timestamps(stamps, rows);
  return rows;
}

void trace::send_to(const std::string& mode) {
  for (trace_row& row : rows) {
    row.request.mode = mode;
    row.request.also.clear();
  }
}

trace parse_trace(std::string_view text, std::string name) {
  trace parsed{.name = std::move(name)};
  try {
    parsed.rows = read_rows(text);
  } catch (const bad_line& error) {
    throw input_error{fmt::format("{}, line {}: {}", parsed.name, error.line, error.what())};
  }
  if (parsed.rows.empty()) throw input_error{parsed.name + ": the trace has no rows"};
  if (!std::ranges::is_sorted(parsed.rows, {}, &trace_row::time)) {
    std::ranges::stable_sort(parsed.rows, {}, &trace_row::time);
  }
  return parsed;
}

trace read_trace(const std::filesystem::path& file) {
  std::ifstream in{file, std::ios::binary};
  std::string text;
  std::array<char, BUFSIZ> block{};
  while (in.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), static_cast<std::size_t>(in.gcount()));
  }
  if (!in.is_open() || in.bad()) {
    throw input_error{fmt::format("cannot read {}: {}", file.string(), std::strerror(errno))};
  }
  return parse_trace(text, file.string());
}

}  // namespace greenroom
