#include "tools/simulate/trace.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "node/codec/ticket_requests.hpp"
#include "node/system/input_error.hpp"
#include "tools/simulate/csv.hpp"
#include "tools/simulate/trace_formats.hpp"

namespace greenroom {
namespace {

constexpr double farthest_second = 1e13;
constexpr std::size_t longest_timestamp = 64;
constexpr std::array<std::string_view, 4> check_answer_names{"accepted", "declined", "no_answer",
                                                             "pending"};

std::vector<trace_row> read_rows(std::string_view text) {
  const text_format format = take_format(text);
  if (format == text_format::blank) return {};
  return format == text_format::json ? read_json_rows(text) : read_csv_rows(text);
}

/// Unix time in milliseconds, as JavaScript and Java give it, has had 13 digits since 2001. As
/// seconds those would be 30,000 years away. `rows` are in order.
void rescale_unix_milliseconds(std::vector<trace_row>& rows) {
  constexpr std::chrono::seconds thirteen_digits{1'000'000'000'000};
  const duration earliest = rows.front().time;
  if (earliest < thirteen_digits) return;
  for (trace_row& row : rows) {
    row.time = duration{std::chrono::round<std::chrono::seconds>(row.time - earliest).count()};
  }
}

}  // namespace

duration time_from_seconds(double seconds, std::size_t line) {
  if (std::abs(seconds) > farthest_second) {
    throw bad_line{line, "time is too large for seconds, or for Unix time in milliseconds"};
  }
  return from_seconds(seconds);
}

duration span_from_seconds(std::string_view name, double seconds, std::size_t line) {
  if (seconds < 0) throw bad_line{line, fmt::format("{} is negative", name)};
  return from_seconds(std::min(seconds, farthest_second));
}

std::string_view to_string(check_answer answer) {
  return check_answer_names.at(static_cast<std::size_t>(answer));
}

check_answer read_check_answer(std::string_view text, std::size_t line) {
  const std::string plain = plain_heading(text);
  for (std::size_t i = 0; i < check_answer_names.size(); ++i) {
    if (plain == plain_heading(check_answer_names.at(i))) {
      return static_cast<check_answer>(i);
    }
  }
  throw bad_line{line, fmt::format("ready_check is {}, and must be one of {}", quoted_cell(text),
                                   fmt::join(check_answer_names, ", "))};
}

std::vector<trace_row> read_json_rows(std::string_view text) {
  std::vector<trace_row> rows;
  std::vector<std::string> stamps;
  each_json_record(text, [&](const field& whole, std::size_t line) {
    trace_row& row = rows.emplace_back(trace_row{
        .line = line,
        .request = read_ticket_request(
            whole, {"time", "cancel_after", "ready_check", "ready_check_took", "seen_for"})});
    const record fields{whole};
    const field time = fields.need("time");
    if (time.raw().type == msgpack::type::STR) {
      stamps.emplace_back(time.text(longest_timestamp));
    } else {
      row.time = time_from_seconds(time.number(), line);
    }
    if (!stamps.empty() && stamps.size() != rows.size()) {
      throw bad_line{line, "time is in seconds on some lines, and a timestamp on others"};
    }
    const auto span_in = [&](std::string_view name) -> std::optional<duration> {
      const std::optional<field> given = fields.find(name);
      if (!given) return std::nullopt;
      return span_from_seconds(name, given->number(), line);
    };
    row.cancel_after = span_in("cancel_after");
    row.check_took = span_in("ready_check_took");
    row.seen_for = span_in("seen_for");
    if (const std::optional<field> answer = fields.find("ready_check")) {
      row.answer = read_check_answer(answer->name(), line);
    }
  });
  if (!stamps.empty()) read_timestamps(stamps, rows);
  return rows;
}

std::optional<duration> trace::recorded_until() const {
  std::optional<duration> last;
  for (const trace_row& row : rows) {
    if (row.seen_for) last = std::max(last.value_or(rows.back().time), row.time + *row.seen_for);
  }
  return last;
}

void trace::send_to(const std::string& mode) {
  for (trace_row& row : rows) {
    row.request.mode = mode;
    row.request.also.clear();
  }
}

void trace::add_ratings(const std::string& mode, const std::vector<rated_player>& known) {
  absl::flat_hash_map<std::string_view, double> ratings;
  for (const rated_player& rated : known) ratings.emplace(rated.player, rated.is.rating);
  for (trace_row& row : rows) {
    for (player_request& player : row.request.players) {
      const auto found = ratings.find(player.id);
      if (player.rating || found == ratings.end()) continue;
      if (mode.empty()) {
        player.rating = found->second;
      } else {
        player.ratings.try_emplace(mode, found->second);
      }
    }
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
  rescale_unix_milliseconds(parsed.rows);
  return parsed;
}

trace read_trace(const std::filesystem::path& file) {
  return parse_trace(read_text_file(file), file.string());
}

}  // namespace greenroom
