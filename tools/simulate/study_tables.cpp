#include <array>

#include <fmt/format.h>

#include "node/codec/encoding.hpp"
#include "tools/simulate/study.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

struct headline_figure {
  const char* name;
  int decimals;
  std::optional<double> (*of)(const mode_headline&);
  bool in_sweep = false;
};

template <auto Count>
std::optional<double> count_figure(const mode_headline& mode) {
  return static_cast<double>(mode.*Count);
}

template <auto Sample, auto Which>
std::optional<double> sample_figure(const mode_headline& mode) {
  return mode.*Sample ? std::optional{*(mode.*Sample).*Which} : std::nullopt;
}

std::optional<double> percent_expired(const mode_headline& mode) {
  return 100 * mode.expired_share;
}

using head = mode_headline;
constexpr std::array<headline_figure, 12> headline_figures{{
    {"tickets", 0, count_figure<&head::tickets>},
    {"matches", 0, count_figure<&head::matches>},
    {"mean wait (s)", 2, sample_figure<&head::wait, &sample_figures::mean>, true},
    {"p50 wait (s)", 2, sample_figure<&head::wait, &sample_figures::p50>},
    {"p90 wait (s)", 2, sample_figure<&head::wait, &sample_figures::p90>, true},
    {"p99 wait (s)", 2, sample_figure<&head::wait, &sample_figures::p99>},
    {"mean gap", 1, sample_figure<&head::rating_gap, &sample_figures::mean>, true},
    {"p50 gap", 1, sample_figure<&head::rating_gap, &sample_figures::p50>},
    {"p90 gap", 1, sample_figure<&head::rating_gap, &sample_figures::p90>, true},
    {"mean team gap", 1, sample_figure<&head::team_gap, &sample_figures::mean>, true},
    {"expired (%)", 2, percent_expired, true},
    {"refused", 0, count_figure<&head::refused>, true},
}};

std::optional<double> figure_in(const headlines& modes, const std::string& mode,
                                const headline_figure& figure) {
  const auto found = modes.find(mode);
  return found == modes.end() ? std::nullopt : figure.of(found->second);
}

std::string headline_cell(std::optional<double> value, const headline_figure& figure) {
  return value ? fmt::format("{:.{}f}", *value, figure.decimals) : "-";
}

std::string rows_as_text(const table_rows& rows) {
  text_table table{rows.front()};
  for (std::size_t i = 1; i < rows.size(); ++i) table.add(rows[i]);
  return table.to_string();
}

void add_sweep_point(record_writer& out, const study::sweep_point& point) {
  out.add("value", point.value);
  writer& modes = out.key("modes");
  modes.map_of(point.modes.size());
  for (const auto& [name, mode] : point.modes) {
    modes.value(name);
    record_writer fields{modes};
    fields.add("tickets", mode.tickets);
    fields.add("matches", mode.matches);
    fields.add("refused", mode.refused);
    fields.add("expired_share", mode.expired_share);
    add_figures(fields, "wait", mode.wait);
    add_figures(fields, "rating_gap", mode.rating_gap);
    add_figures(fields, "team_gap", mode.team_gap);
  }
}

}  // namespace

table_rows comparison_rows(const study& done, const std::string& mode) {
  table_rows rows{{mode}};
  for (const study::run& run : done.runs) rows[0].push_back(run.rules.name);
  if (done.runs.size() > 1) rows[0].emplace_back("change");
  for (const headline_figure& figure : headline_figures) {
    std::vector<std::string>& row = rows.emplace_back(1, figure.name);
    const auto before = figure_in(done.runs.front().modes, mode, figure);
    row.push_back(headline_cell(before, figure));
    if (done.runs.size() == 1) continue;
    const auto after = figure_in(done.runs.back().modes, mode, figure);
    row.push_back(headline_cell(after, figure));
    row.push_back(before && after ? fmt::format("{:+.{}f}", *after - *before, figure.decimals)
                                  : "-");
  }
  return rows;
}

table_rows sweep_rows(const study& done, const std::string& mode) {
  table_rows rows{{done.sweep_key}};
  for (const study::sweep_point& point : done.sweep) rows.push_back({point.value});
  for (const headline_figure& figure : headline_figures) {
    if (!figure.in_sweep) continue;
    rows[0].emplace_back(figure.name);
    for (std::size_t i = 0; i < done.sweep.size(); ++i) {
      rows[i + 1].push_back(headline_cell(figure_in(done.sweep[i].modes, mode, figure), figure));
    }
  }
  return rows;
}

std::string trials_as_text(const study& done) {
  std::string text;
  for (const std::string& mode : done.modes()) {
    if (done.runs.size() > 1) text += '\n' + rows_as_text(comparison_rows(done, mode));
    if (done.sweep.empty()) continue;
    table_rows rows = sweep_rows(done, mode);
    for (auto& row : rows) row.insert(row.begin(), &row == rows.data() ? "mode" : mode);
    text += '\n' + rows_as_text(rows);
  }
  return text;
}

std::string study_as_json(const study& done) {
  std::string packed;
  writer out{packed};
  record_writer whole{out};
  add_fields(whole, done.runs.front().result);
  if (done.runs.size() > 1) {
    record_writer compared{whole.key("compared")};
    add_fields(compared, done.runs.back().result);
  }
  if (!done.sweep.empty()) {
    record_writer sweep{whole.key("sweep")};
    sweep.add("key", done.sweep_key);
    sweep.add_records("points", done.sweep, add_sweep_point);
  }
  return to_json(packed) + '\n';
}

}  // namespace greenroom
