#include "tools/cli/quality_text.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/cli/operator_client.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

std::string percent_cell(const nlohmann::json& rate) {
  return rate.is_null() ? "-" : fmt::format("{:.1f}%", 100 * rate.get<double>());
}

std::string spread_cell(const nlohmann::json& spread, const char* figure, int decimals = 0) {
  return spread.is_null() ? "-" : fmt::format("{:.{}f}", spread.at(figure).get<double>(), decimals);
}

/// Empty if nothing happened in that period.
std::string quality_tables(const nlohmann::json& quality, const char* period) {
  text_table spreads{{"mode", "region", "matches", "wait (s): mean", "p50", "p90", "p99",
                      "gap: p50", "p90", "ping: p50", "p90"}};
  text_table rates{{"mode", "region", "cancelled", "expired", "failed accepts",
                    "failed allocations", "rematches"}};
  bool any = false;
  for (const nlohmann::json& queue : quality.at("queues")) {
    const nlohmann::json& tally = queue.at(period);
    const nlohmann::json& counts = tally.at("counts");
    if (std::all_of(counts.begin(), counts.end(), [](const auto& count) { return count == 0; })) {
      continue;
    }
    any = true;
    const nlohmann::json& wait = tally.at("wait");
    spreads.add({queue.at("mode"), queue.at("region"), counts.at("matches").dump(),
                 spread_cell(wait, "mean", 1), spread_cell(wait, "p50", 1),
                 spread_cell(wait, "p90", 1), spread_cell(wait, "p99", 1),
                 spread_cell(tally.at("rating_gap"), "p50"),
                 spread_cell(tally.at("rating_gap"), "p90"), spread_cell(tally.at("ping"), "p50"),
                 spread_cell(tally.at("ping"), "p90")});
    rates.add({queue.at("mode"), queue.at("region"), percent_cell(tally.at("cancel_rate")),
               percent_cell(tally.at("expiry_rate")), percent_cell(tally.at("failed_accept_rate")),
               percent_cell(tally.at("failed_allocation_rate")),
               percent_cell(tally.at("rematch_rate"))});
  }
  return any ? spreads.to_string() + "\n" + rates.to_string() : "";
}

std::string win_rate_table(const nlohmann::json& quality) {
  text_table table{{"mode", "region", "rating", "games", "draws", "won by"}};
  bool any = false;
  for (const nlohmann::json& queue : quality.at("queues")) {
    for (const nlohmann::json& band : queue.at("win_rates")) {
      std::string sides;
      for (const nlohmann::json& side : band.at("sides")) {
        sides += fmt::format("{}side {}: {}", sides.empty() ? "" : ", ",
                             side.at("side").get<std::string>(), percent_cell(side.at("win_rate")));
      }
      table.add({queue.at("mode"), queue.at("region"), band.at("band"), band.at("games").dump(),
                 band.at("draws").dump(), sides});
      any = true;
    }
  }
  return any ? "\n" + table.to_string() : "";
}

std::string win_rates_and_warnings(const nlohmann::json& quality) {
  std::string text = win_rate_table(quality);
  if (!quality.at("warnings").empty()) text += '\n';
  for (const nlohmann::json& warning : quality.at("warnings")) {
    text += fmt::format("Warning: {}\n", printable(warning.at("message")));
  }
  return text;
}

}  // namespace

std::string quality_as_text(const nlohmann::json& quality) {
  const double seconds = quality.at("recent_span").get<double>();
  const std::string span =
      seconds < 120 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60);
  const std::string tables = quality_tables(quality, "recent");
  return (tables.empty() ? fmt::format("No ticket has ended in the last {}.\n", span)
                         : fmt::format("Over the last {}:\n{}", span, tables)) +
         win_rates_and_warnings(quality);
}

std::string total_quality_as_text(const nlohmann::json& quality) {
  return quality_tables(quality, "total") + win_rates_and_warnings(quality);
}

}  // namespace greenroom
