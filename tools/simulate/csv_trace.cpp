#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "node/codec/encoding.hpp"
#include "node/codec/limits.hpp"
#include "tools/simulate/csv.hpp"
#include "tools/simulate/trace_formats.hpp"

namespace greenroom {
namespace {

struct csv_column {
  enum class kind : std::uint8_t {
    unnamed,
    time,
    player,
    rating,
    mode,
    region,
    id,
    party,
    roles,
    idols,
    blocks,
    also,
    fill,
    cancel_after,
    ready_check,
    ready_check_took,
    seen_for,
    latency,
    ratings,
    attribute,
  };

  kind holds = kind::unnamed;
  std::string heading;
  std::string key;       ///< The region, the key of `ratings`, or the attribute.
  bool numeric = false;  ///< Of an attribute.
  bool list = false;
};
using column_kind = csv_column::kind;

/// A header that has been recased as a whole says nothing about the case of the names in it.
csv_column column_named(const std::string& heading, bool recased) {
  static const std::map<std::string_view, column_kind> plain{
      {"", column_kind::unnamed},
      {"time", column_kind::time},
      {"timestamp", column_kind::time},
      {"player", column_kind::player},
      {"playerid", column_kind::player},
      {"rating", column_kind::rating},
      {"mode", column_kind::mode},
      {"region", column_kind::region},
      {"id", column_kind::id},
      {"party", column_kind::party},
      {"roles", column_kind::roles},
      {"role", column_kind::roles},
      {"idols", column_kind::idols},
      {"idol", column_kind::idols},
      {"blocks", column_kind::blocks},
      {"also", column_kind::also},
      {"fill", column_kind::fill},
      {"cancelafter", column_kind::cancel_after},
      {"readycheck", column_kind::ready_check},
      {"readychecktook", column_kind::ready_check_took},
      {"seenfor", column_kind::seen_for}};
  static const std::map<std::string_view, column_kind> prefixed{
      {"latency.", column_kind::latency},
      {"latency_", column_kind::latency},
      {"ratings.", column_kind::ratings},
      {"attributes.", column_kind::attribute}};

  const std::string lower = absl::AsciiStrToLower(heading);
  if (const auto found = plain.find(plain_heading(heading)); found != plain.end())
    return {found->second, heading};
  for (const auto& [prefix, kind] : prefixed) {
    if (!lower.starts_with(prefix)) continue;
    return {kind, heading, (heading.starts_with(prefix) ? heading : lower).substr(prefix.size())};
  }
  return {column_kind::attribute, heading, recased ? lower : heading};
}

std::optional<bool> flag_in(std::string_view cell) {
  const std::string lower = absl::AsciiStrToLower(std::string{cell});
  if (lower != "true" && lower != "false") return std::nullopt;
  return lower == "true";
}

std::vector<std::string> items_in(std::string_view cell) {
  std::vector<std::string> items = absl::StrSplit(std::string{cell}, '|', absl::SkipWhitespace{});
  for (std::string& item : items) absl::StripAsciiWhitespace(&item);
  return items;
}

csv_reader trace_header(std::string_view text) {
  const auto names_time_and_player = [](const std::vector<std::string>& cells) {
    std::set<column_kind> kinds;
    for (const std::string& cell : cells) kinds.insert(column_named(cell, false).holds);
    return kinds.contains(column_kind::time) && kinds.contains(column_kind::player);
  };
  if (std::optional<csv_reader> header = find_header(text, names_time_and_player)) return *header;
  throw bad_line{1,
                 "there is no header that names the columns time and player, such as "
                 "time,player,rating; nor is this JSON, with a { } for each ticket"};
}

/// A spreadsheet's timestamp that has lost its format is a count of days since 1900, with many
/// decimals. Read as seconds, a month of those would pass in half a minute.
void refuse_spreadsheet_days(const std::vector<trace_row>& rows) {
  constexpr duration in_2009 = 40'000s;
  constexpr duration in_2064 = 60'000s;
  const auto [first, last] = std::ranges::minmax_element(rows, {}, &trace_row::time);
  if (first->time < in_2009 || last->time > in_2064 || last->time - first->time > 31s) return;
  throw bad_line{rows.front().line,
                 "time could be seconds, or a spreadsheet's days since 1900; format the column as "
                 "date and time, or round the seconds to three decimals"};
}

class csv_trace {
public:
  explicit csv_trace(std::string_view text) : in_{trace_header(text)}, numbers_{in_.separator()} {
    read_header();
    learn_number_style();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].holds == column_kind::attribute) learn_type(i);
    }
  }

  std::vector<trace_row> rows() {
    std::vector<trace_row> rows;
    std::vector<std::string> parties;
    while (in_.next()) {
      if (in_.cells().size() > columns_.size()) {
        throw bad_line{in_.line(), fmt::format("the row has {} cells, and the header {}",
                                               in_.cells().size(), columns_.size())};
      }
      trace_row& row = rows.emplace_back(trace_row{.line = in_.line()});
      row.request.players.emplace_back();
      for (std::size_t i = 0; i < columns_.size(); ++i) read_cell(columns_[i], in_.cell(i), row);
      if (party_column_) parties.emplace_back(in_.cell(*party_column_));
    }
    if (!stamps_.empty()) read_timestamps(stamps_, rows);
    if (has_finer_times_) refuse_spreadsheet_days(rows);
    return party_column_ ? join_parties(std::move(rows), parties) : std::move(rows);
  }

private:
  void read_header() {
    const bool recased = std::ranges::none_of(in_.cells(), [](const std::string& heading) {
      return heading == "time" || heading == "timestamp";
    });
    std::set<std::pair<column_kind, std::string>> seen;
    for (const std::string& heading : in_.cells()) {
      const csv_column& column = columns_.emplace_back(column_named(heading, recased));
      if (!is_utf8(heading)) throw bad_line{in_.line(), "the header is not UTF-8"};
      if (column.holds != column_kind::unnamed && !seen.emplace(column.holds, column.key).second) {
        refuse(column, heading, "repeats an earlier column");
      }
      if (column.holds == column_kind::party) party_column_ = columns_.size() - 1;
    }
  }

  void learn_number_style() {
    for (csv_reader ahead = in_; ahead.next();) {
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const column_kind kind = columns_[i].holds;
        if (kind == column_kind::time || kind == column_kind::rating ||
            kind == column_kind::latency || kind == column_kind::ratings ||
            kind == column_kind::cancel_after || kind == column_kind::ready_check_took ||
            kind == column_kind::seen_for) {
          numbers_.observe(ahead.cell(i));
        }
      }
    }
  }

  /// An attribute holds numbers if all its values are, and no two spellings give one number, as
  /// the builds 1.1 and 1.10 would.
  void learn_type(std::size_t index) {
    csv_column& column = columns_[index];
    column.numeric = true;
    std::map<double, std::string> spellings;
    for (csv_reader ahead = in_; ahead.next();) {
      column.list = column.list || ahead.cell(index).find('|') != std::string_view::npos;
      for (const std::string& item : items_in(ahead.cell(index))) {
        const auto number = column.numeric ? numbers_.read(item, ahead.line()) : std::nullopt;
        column.numeric = number && spellings.try_emplace(*number, item).first->second == item;
      }
    }
  }

  [[noreturn]] void refuse(const csv_column& column, std::string_view cell,
                           std::string_view problem) const {
    throw bad_line{in_.line(), fmt::format("{} in column {} {}", quoted_cell(cell),
                                           quoted_cell(column.heading), problem)};
  }

  [[nodiscard]] double number(const csv_column& column, std::string_view cell) const {
    const std::optional<double> value = numbers_.read(cell, in_.line());
    if (!value || std::abs(*value) > limits::magnitude) refuse(column, cell, "must be a number");
    return *value;
  }

  [[nodiscard]] duration span(const csv_column& column, std::string_view cell) const {
    return span_from_seconds(column.heading, number(column, cell), in_.line());
  }

  [[nodiscard]] std::string name(const csv_column& column, std::string_view cell) const {
    if (cell.size() > limits::name_bytes) {
      refuse(column, cell, fmt::format("is longer than {} bytes", limits::name_bytes));
    }
    return std::string{cell};
  }

  [[nodiscard]] attribute attribute_in(const csv_column& column, std::string_view cell) const {
    std::vector<scalar> values;
    for (std::string& item : items_in(cell)) {
      if (column.numeric) {
        values.emplace_back(number(column, item));
      } else if (const std::optional<bool> flag = flag_in(item)) {
        values.emplace_back(*flag);
      } else {
        values.emplace_back(std::move(item));
      }
    }
    if (column.list) return values;
    return std::visit([](auto& value) { return attribute{std::move(value)}; }, values.at(0));
  }

  void read_time(const csv_column& column, std::string_view cell, trace_row& row) {
    if (!in_seconds_) in_seconds_ = cell.find(':') == std::string_view::npos;
    if (*in_seconds_) {
      const double seconds = number(column, cell);
      row.time = time_from_seconds(seconds, row.line);
      has_finer_times_ = has_finer_times_ || std::abs(seconds - to_seconds(row.time)) > 1e-9;
    } else {
      stamps_.emplace_back(cell);
    }
  }

  void read_cell(const csv_column& column, std::string_view cell, trace_row& row) {
    if (cell.find_first_not_of(" \t\r\n\v\f") == std::string_view::npos) {
      if (column.holds != column_kind::time && column.holds != column_kind::player) return;
      throw bad_line{row.line, fmt::format("column {} is empty", quoted_cell(column.heading))};
    }
    if (!is_utf8(cell)) refuse(column, cell, "is not UTF-8; save the file as UTF-8");
    ticket_request& request = row.request;
    player_request& player = request.players.front();
    // clang-format off
    switch (column.holds) {
      case column_kind::unnamed:
      case column_kind::party: break;
      case column_kind::time: read_time(column, cell, row); break;
      case column_kind::player: player.id = name(column, cell); break;
      case column_kind::rating: player.rating = number(column, cell); break;
      case column_kind::ratings: player.ratings[column.key] = number(column, cell); break;
      case column_kind::latency: player.latency[column.key] = number(column, cell); break;
      case column_kind::roles: player.roles = items_in(cell); break;
      case column_kind::idols: player.idols = items_in(cell); break;
      case column_kind::blocks: player.blocks = items_in(cell); break;
      case column_kind::id: request.id = name(column, cell); break;
      case column_kind::mode: request.mode = name(column, cell); break;
      case column_kind::region: request.region = name(column, cell); break;
      case column_kind::also: request.also = items_in(cell); break;
      case column_kind::attribute: request.attributes[column.key] = attribute_in(column, cell); break;
      case column_kind::cancel_after: row.cancel_after = span(column, cell); break;
      case column_kind::ready_check: row.answer = read_check_answer(cell, row.line); break;
      case column_kind::ready_check_took: row.check_took = span(column, cell); break;
      case column_kind::seen_for: row.seen_for = span(column, cell); break;
      case column_kind::fill:
        if (!flag_in(cell)) refuse(column, cell, "must be true or false");
        request.fill = *flag_in(cell);
    }
    // clang-format on
  }

  /// Rows of one party and one time are one ticket. What is not a player's comes from the first,
  /// and an attribute that a later row gives another value is that player's own.
  static std::vector<trace_row> join_parties(std::vector<trace_row> rows,
                                             const std::vector<std::string>& parties) {
    std::vector<trace_row> tickets;
    std::map<std::pair<duration, std::string_view>, std::size_t> places;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t place =
          parties[i].empty()
              ? tickets.size()
              : places.try_emplace({rows[i].time, parties[i]}, tickets.size()).first->second;
      if (place == tickets.size()) {
        tickets.push_back(std::move(rows[i]));
        continue;
      }
      std::vector<player_request>& players = tickets[place].request.players;
      player_request& joining = rows[i].request.players.front();
      if (std::ranges::count(players, joining.id, &player_request::id) > 0) {
        throw bad_line{rows[i].line, quoted_cell(joining.id) + " is in the party twice"};
      }
      if (players.size() == limits::players) {
        throw bad_line{rows[i].line,
                       fmt::format("a party has at most {} players", limits::players)};
      }
      for (auto& [name, value] : rows[i].request.attributes) {
        const attribute_map& shared = tickets[place].request.attributes;
        if (!shared.contains(name) || shared.at(name) != value)
          joining.attributes[name] = std::move(value);
      }
      players.push_back(std::move(joining));
      if (tickets[place].answer == check_answer::accepted) {
        // One player's refusal ends the party's ticket.
        tickets[place].answer = rows[i].answer;
        if (rows[i].answer == check_answer::declined)
          tickets[place].check_took = rows[i].check_took;
      }
    }
    return tickets;
  }

  csv_reader in_;
  number_style numbers_;
  std::vector<csv_column> columns_;
  std::optional<std::size_t> party_column_;
  std::optional<bool> in_seconds_;  ///< The first row decides.
  bool has_finer_times_ = false;    ///< Than a millisecond.
  std::vector<std::string> stamps_;
};

}  // namespace

std::vector<trace_row> read_csv_rows(std::string_view text) {
  return csv_trace{text}.rows();
}

}  // namespace greenroom
