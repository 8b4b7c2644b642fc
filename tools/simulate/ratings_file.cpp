#include "tools/simulate/ratings_file.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "core/ratings/systems.hpp"
#include "node/codec/encoding.hpp"
#include "node/codec/limits.hpp"
#include "node/codec/rated_players.hpp"
#include "node/system/input_error.hpp"
#include "tools/simulate/csv.hpp"
#include "tools/simulate/text_file.hpp"

namespace greenroom {
namespace {

/// Such as 7.65612E+16, which is what a spreadsheet makes of a long numeric id.
bool looks_rounded(std::string_view id) {
  const std::size_t exponent = id.find("E+");
  return exponent != std::string_view::npos && exponent > 0 && exponent + 2 < id.size() &&
         id.find_first_not_of("0123456789.,") == exponent &&
         id.find_first_not_of("0123456789", exponent + 2) == std::string_view::npos;
}

/// Also true of such an id behind apostrophes of its own, so that exactly one comes off again.
bool needs_apostrophe(std::string_view id) {
  id.remove_prefix(std::min(id.size(), id.find_first_not_of('\'')));
  return id.find_first_of("=+-@ \t\r\n") == 0 || looks_rounded(id);
}

/// Collects players, each once.
class rating_rows {
public:
  void add(rated_player rated, std::size_t line) {
    if (rated.is.deviation < 0 || rated.is.volatility < 0) {
      throw bad_line{line, "a deviation or a volatility cannot be negative"};
    }
    const auto [first, is_new] = firsts_.try_emplace(rated.player, file.players.size(), line);
    if (is_new) {
      file.players.push_back(std::move(rated));
    } else if (file.players[first->second.first] != rated) {
      throw bad_line{line, fmt::format("player {} has another rating on line {}",
                                       quoted_cell(rated.player), first->second.second)};
    }
  }

  ratings_file file;

private:
  absl::flat_hash_map<std::string, std::pair<std::size_t, std::size_t>> firsts_;  ///< Place, line.
};

class ratings_csv {
public:
  explicit ratings_csv(std::string_view text)
      : in_{header_in(text)}, headings_{in_.cells()}, numbers_{in_.separator()} {
    for (std::size_t i = 0; i < headings_.size(); ++i) {
      const std::optional<column> holds = column_of(headings_[i]);
      if (!holds) {
        if (!headings_[i].empty()) rows_.file.ignored_columns.push_back(headings_[i]);
      } else if (!places_.emplace(*holds, i).second) {
        refuse(i, "repeats an earlier column");
      }
    }
    for (const auto& [usual, other] :
         {std::pair{column::player, column::id}, std::pair{column::rating, column::mu},
          std::pair{column::deviation, column::sigma}}) {
      if (!places_.contains(usual) || !places_.contains(other)) continue;
      rows_.file.ignored_columns.push_back(headings_[places_.extract(other).mapped()]);
    }
    for (csv_reader ahead = in_; ahead.next();) {
      for (const auto& [holds, place] : places_) {
        if (holds >= column::rating) numbers_.observe(ahead.cell(place));
      }
    }
  }

  ratings_file read() && {
    while (in_.next()) {
      if (in_.cells().size() > headings_.size()) {
        throw bad_line{in_.line(), fmt::format("the row has {} cells, and the header {}",
                                               in_.cells().size(), headings_.size())};
      }
      std::string player = id();
      const std::optional<double> rating = points(column::rating, column::mu);
      if (!rating) throw bad_line{in_.line(), "player " + quoted_cell(player) + " has no rating"};
      rows_.add({std::move(player),
                 {*rating, points(column::deviation, column::sigma).value_or(0),
                  number(column::volatility).value_or(0), games()}},
                in_.line());
    }
    return std::move(rows_.file);
  }

private:
  enum class column : std::uint8_t { player, id, rating, mu, deviation, sigma, volatility, games };

  static std::optional<column> column_of(const std::string& heading) {
    static const std::map<std::string, column> named{{"player", column::player},
                                                     {"playerid", column::player},
                                                     {"id", column::id},
                                                     {"rating", column::rating},
                                                     {"elo", column::rating},
                                                     {"mmr", column::rating},
                                                     {"mu", column::mu},
                                                     {"deviation", column::deviation},
                                                     {"rd", column::deviation},
                                                     {"sigma", column::sigma},
                                                     {"volatility", column::volatility},
                                                     {"games", column::games}};
    const auto found = named.find(plain_heading(heading));
    return found == named.end() ? std::nullopt : std::optional{found->second};
  }

  static csv_reader header_in(std::string_view text) {
    const std::optional<csv_reader> header = find_header(text, [](const auto& cells) {
      const auto has = [&](column one, column other) {
        return std::ranges::any_of(cells, [&](const std::string& cell) {
          return column_of(cell) == one || column_of(cell) == other;
        });
      };
      return has(column::player, column::id) && has(column::rating, column::mu);
    });
    if (header) return *header;
    throw bad_line{1,
                   "there is no header that names the columns player and rating; nor is this JSON "
                   "Lines, with one { } to a line"};
  }

  [[noreturn]] void refuse(std::size_t place, std::string_view problem) const {
    throw bad_line{in_.line(), fmt::format("{} in column {} {}", quoted_cell(in_.cell(place)),
                                           quoted_cell(headings_[place]), problem)};
  }

  [[nodiscard]] std::string id() const {
    const std::size_t place = places_.begin()->second;
    std::string_view text = in_.untrimmed(place);
    if (looks_rounded(text)) {
      refuse(place, "is an id that a spreadsheet has rounded; load that column as text");
    }
    if (text.starts_with('\'') && needs_apostrophe(text)) text.remove_prefix(1);
    if (text.empty()) refuse(place, "is empty");
    if (!is_utf8(text)) refuse(place, "is not UTF-8; save the file as UTF-8");
    if (text.size() > limits::name_bytes) {
      refuse(place, fmt::format("is longer than {} bytes", limits::name_bytes));
    }
    return std::string{text};
  }

  [[nodiscard]] std::optional<double> number(column holds, double scale = 1) const {
    const auto place = places_.find(holds);
    if (place == places_.end() || in_.cell(place->second).empty()) return std::nullopt;
    const std::optional<double> value = numbers_.read(in_.cell(place->second), in_.line());
    if (!value || std::abs(*value * scale) > limits::magnitude) {
      refuse(place->second, "must be a number");
    }
    return *value * scale;
  }

  [[nodiscard]] std::optional<double> points(column in_points, column in_openskill_units) const {
    return places_.contains(in_points) ? number(in_points)
                                       : number(in_openskill_units, points_per_mu);
  }

  [[nodiscard]] std::uint32_t games() const {
    const double count = number(column::games).value_or(0);
    if (count < 0 || count != std::floor(count) ||
        count > std::numeric_limits<std::uint32_t>::max()) {
      refuse(places_.at(column::games), "must be a whole number");
    }
    return static_cast<std::uint32_t>(count);
  }

  csv_reader in_;
  std::vector<std::string> headings_;
  number_style numbers_;
  std::map<column, std::size_t> places_;
  rating_rows rows_;
};

ratings_file read_ratings(std::string_view text) {
  const text_format format = take_format(text);
  if (format == text_format::csv) return ratings_csv{text}.read();
  rating_rows rows;
  each_json_record(text, [&](const field& whole, std::size_t line) {
    rows.add(read_rated_player(whole), line);
  });
  return std::move(rows.file);
}

}  // namespace

ratings_file parse_ratings(std::string_view text, const std::string& name) {
  try {
    ratings_file file = read_ratings(text);
    if (file.players.empty()) throw input_error{name + ": there are no ratings in it"};
    return file;
  } catch (const bad_line& error) {
    throw input_error{fmt::format("{}, line {}: {}", name, error.line, error.what())};
  }
}

std::string rating_as_csv(const rated_player& rated) {
  std::string id = (needs_apostrophe(rated.player) ? "'" : "") + rated.player;
  // Some spreadsheets split at semicolons, tabs or spaces.
  if (id.find_first_of("\",; \t\r\n") != std::string::npos) {
    id = '"' + absl::StrReplaceAll(id, {{"\"", "\"\""}}) + '"';
  }
  const auto unless_zero = [](double value) { return value == 0 ? "" : fmt::to_string(value); };
  return fmt::format("{},{},{},{},{}", id, rated.is.rating, unless_zero(rated.is.deviation),
                     unless_zero(rated.is.volatility), rated.is.games);
}

std::string rating_as_json(const rated_player& rated) {
  const auto unless_zero = [](const char* name, double value) {
    return value == 0 ? "" : fmt::format(R"(,"{}":{})", name, value);
  };
  return fmt::format(R"({{"id":{},"rating":{}{}{},"games":{}}})", json_string(rated.player),
                     rated.is.rating, unless_zero("deviation", rated.is.deviation),
                     unless_zero("volatility", rated.is.volatility), rated.is.games);
}

}  // namespace greenroom
