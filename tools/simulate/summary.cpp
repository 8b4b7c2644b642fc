#include "tools/simulate/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "core/quality/match_spread.hpp"
#include "node/codec/encoding.hpp"
#include "node/views/quality_writer.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

constexpr double percent = 100;

std::string figure_cell(const std::optional<sample_figures>& figures, double sample_figures::*which,
                        int decimals) {
  return figures ? fmt::format("{:.{}f}", *figures.*which, decimals) : "-";
}

}  // namespace

void add_figures(record_writer& out, std::string_view name,
                 const std::optional<sample_figures>& figures) {
  if (!figures) return out.add(name, nullptr);
  record_writer fields{out.key(name)};
  fields.add("mean", figures->mean);
  fields.add("p50", figures->p50);
  fields.add("p90", figures->p90);
  fields.add("p99", figures->p99);
  fields.add("max", figures->max);
}

void mode_summary::add_match(const lineup& players) {
  ++matches;
  const match_spread spread = spread_of(players);
  if (spread.rating_gap) gaps.push_back(*spread.rating_gap);
  if (spread.team_gap) team_gaps.push_back(*spread.team_gap);
}

void mode_summary::refuse(std::string_view error, std::size_t line, std::string_view message) {
  auto found = refused.find(error);
  if (found == refused.end()) {
    found = refused.emplace(error, refusals{0, line, std::string{message}}).first;
  }
  ++found->second.count;
}

std::size_t mode_summary::refused_count() const {
  std::size_t count = 0;
  for (const auto& [error, those] : refused) count += those.count;
  return count;
}

double mode_summary::expired_share() const {
  return expired == 0 ? 0
                      : static_cast<double>(expired) /
                            static_cast<double>(expired + cancelled + waits.size());
}

std::optional<sample_figures> figures_of(std::vector<double> sample) {
  if (sample.empty()) return std::nullopt;
  std::ranges::sort(sample);
  const auto percentile = [&](std::size_t rank) {
    constexpr std::size_t whole = 100;
    return sample[(sample.size() * rank - 1) / whole];
  };
  const double total = std::accumulate(sample.begin(), sample.end(), 0.0);
  return sample_figures{total / static_cast<double>(sample.size()), percentile(50), percentile(90),
                        percentile(99), sample.back()};
}

std::string summary_as_text(const simulation_summary& summary) {
  text_table outcomes{{"mode", "tickets", "matched", "cancelled", "expired", "share expired",
                       "refused", "matches"}};
  text_table quality{{"mode", "wait (s): mean", "p50", "p90", "p99", "rating gap: mean", "p50",
                      "p90", "p99", "team gap: p50"}};
  text_table refusals{{"mode", "refused as", "tickets", "first on line", "because"}};
  bool any_refused = false;
  for (const auto& [name, mode] : summary) {
    outcomes.add({name, fmt::to_string(mode.tickets()), fmt::to_string(mode.waits.size()),
                  fmt::to_string(mode.cancelled), fmt::to_string(mode.expired),
                  fmt::format("{:.2f}%", percent * mode.expired_share()),
                  fmt::to_string(mode.refused_count()), fmt::to_string(mode.matches)});

    std::vector<std::string> cells{name};
    for (const auto& [figures, decimals] :
         {std::pair{figures_of(mode.waits), 2}, std::pair{figures_of(mode.gaps), 1}}) {
      for (const auto which : {&sample_figures::mean, &sample_figures::p50, &sample_figures::p90,
                               &sample_figures::p99}) {
        cells.push_back(figure_cell(figures, which, decimals));
      }
    }
    cells.push_back(figure_cell(figures_of(mode.team_gaps), &sample_figures::p50, 1));
    quality.add(std::move(cells));

    for (const auto& [error, those] : mode.refused) {
      refusals.add({name, error, fmt::to_string(those.count), fmt::to_string(those.first_line),
                    those.first_message});
      any_refused = true;
    }
  }
  return fmt::format("{}\n{}{}", outcomes.to_string(), quality.to_string(),
                     any_refused ? "\n" + refusals.to_string() : "");
}

void add_fields(record_writer& whole, const simulation_result& result) {
  writer& out = whole.key("modes");
  out.map_of(result.modes.size());
  for (const auto& [name, mode] : result.modes) {
    out.value(name);
    record_writer fields{out};
    fields.add("tickets", mode.tickets());
    fields.add("matched", mode.waits.size());
    fields.add("cancelled", mode.cancelled);
    fields.add("expired", mode.expired);
    fields.add("expired_share", mode.expired_share());
    fields.add("refused", mode.refused_count());
    fields.add("matches", mode.matches);
    add_figures(fields, "wait", figures_of(mode.waits));
    add_figures(fields, "rating_gap", figures_of(mode.gaps));
    add_figures(fields, "team_gap", figures_of(mode.team_gaps));
    fields.add_records("refusals", mode.refused, [](record_writer& each, const auto& entry) {
      each.add("error", entry.first);
      each.add("tickets", entry.second.count);
      each.add("first_line", entry.second.first_line);
      each.add("message", entry.second.first_message);
    });
  }
  record_writer quality{whole.key("quality")};
  add_totals(quality, *result.quality);
}

std::string summary_as_json(const simulation_result& result) {
  std::string packed;
  writer out{packed};
  record_writer whole{out};
  add_fields(whole, result);
  return to_json(packed) + '\n';
}

}  // namespace greenroom
