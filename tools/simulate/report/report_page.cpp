#include "tools/simulate/report/report_page.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/counted.hpp"
#include "node/config/rules_text.hpp"
#include "tools/simulate/report/html.hpp"
#include "tools/simulate/report/mode_charts.hpp"
#include "tools/simulate/report/outcome_bars.hpp"
#include "tools/simulate/study_tables.hpp"

namespace greenroom {
namespace {

constexpr std::size_t most_expiries_unfolded = 7;

enum class panel_width : std::uint8_t { half, whole };

/// Empty if `html` is.
std::string panel(std::string_view title, std::string_view note, std::string_view html,
                  panel_width width = panel_width::half) {
  if (html.empty()) return {};
  return fmt::format("<section class=\"panel{}\"><h3>{}</h3><p>{}</p>{}</section>\n",
                     width == panel_width::whole ? " wide" : "", html_text(title), html_text(note),
                     html);
}

std::string warning_html(std::string_view sentence) {
  return fmt::format("<p class=\"warning\">{}</p>\n", html_text(sentence));
}

std::string table_unless_bare(const table_rows& rows) {
  return rows.size() > 1 ? html_table(rows) : "";
}

std::string titled_for(const study& done, const study::run& run, const std::string& title) {
  return done.runs.size() > 1 ? title + ", with " + run.rules.name : title;
}

std::string share_cell(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

std::string rank_cell(const histogram& values, double share, double per_unit = 1) {
  if (values.count() == 0) return "-";
  return fmt::format("{:.{}f}", values.percentile(share) / per_unit, per_unit == 1 ? 0 : 1);
}

std::string regions_html(const quality_report& quality, const std::string& mode) {
  constexpr double milliseconds = 1000;
  table_rows rows{{"region", "matches", "p50 wait (s)", "p90 wait (s)", "p50 gap", "p90 gap",
                   "p50 ping", "p90 ping", "p99 ping", "gave up or declined", "expired",
                   "rematches"}};
  for (const queue_quality& queue : quality.queues) {
    const quality_tally& all = queue.total;
    if (queue.name.mode != mode || all == quality_tally{}) continue;
    rows.push_back({queue.name.region, fmt::to_string(all.matches),
                    rank_cell(all.wait, 0.5, milliseconds), rank_cell(all.wait, 0.9, milliseconds),
                    rank_cell(all.rating_gap, 0.5), rank_cell(all.rating_gap, 0.9),
                    rank_cell(all.ping, 0.5), rank_cell(all.ping, 0.9), rank_cell(all.ping, 0.99),
                    share_cell(all.cancel_rate()), share_cell(all.expiry_rate()),
                    share_cell(all.rematch_rate())});
  }
  return table_unless_bare(rows);
}

std::string win_rates_html(const quality_report& quality, const std::string& mode) {
  table_rows rows{{"region", "rating", "games"}};
  for (const queue_quality& queue : quality.queues) {
    if (queue.name.mode != mode || queue.bands.empty()) continue;
    if (rows.size() == 1) {
      for (const std::string& side : queue.sides) rows[0].push_back("side " + side);
    }
    for (const band_wins& band : queue.bands) {
      std::vector<std::string> row{queue.name.region, band.name(), fmt::to_string(band.games)};
      for (std::size_t side = 0; side < queue.sides.size(); ++side) {
        row.push_back(share_cell(band.win_rate(side)));
      }
      row.resize(rows[0].size());
      rows.push_back(std::move(row));
    }
  }
  std::string html = table_unless_bare(rows);
  for (const quality_warning& warning : quality.warnings) {
    if (warning.queue.mode != mode) continue;
    html += warning_html(warning.message());
  }
  return html;
}

std::string expiries_html(const mode_record& record) {
  if (record.causes.empty()) return {};
  std::vector<std::pair<std::string, mode_record::cause>> causes{record.causes.begin(),
                                                                 record.causes.end()};
  std::ranges::stable_sort(causes, std::greater{},
                           [](const auto& it) { return it.second.tickets; });
  std::string groups;
  for (const auto& [name, cause] : causes) {
    groups += fmt::format("<h4>{}: {}</h4><p>{}{}</p>\n", counted(cause.tickets, "ticket"),
                          html_text(name),
                          cause.tickets == 1 ? "" : "For example: ", html_text(cause.example));
  }

  table_rows first{{"who", "line", "rating", "waited (s)", "why"}};
  for (const mode_record::expiry& ticket : record.first_expired) {
    first.push_back({ticket.players, fmt::to_string(ticket.line),
                     ticket.rating ? fmt::format("{:.0f}", *ticket.rating) : "-",
                     fmt::format("{:.0f}", to_seconds(ticket.waited)), ticket.why});
  }
  const std::size_t listed = record.first_expired.size();
  return fmt::format("{}<details{}><summary>The first {}to expire</summary>{}</details>", groups,
                     listed <= most_expiries_unfolded ? " open" : "",
                     listed > 1 ? fmt::format("{} ", listed) : "", html_table(first));
}

std::string refusals_html(const mode_summary& mode) {
  table_rows rows{{"refused as", "tickets", "first on line", "because"}};
  for (const auto& [error, those] : mode.refused) {
    rows.push_back({error, fmt::to_string(those.count), fmt::to_string(those.first_line),
                    those.first_message});
  }
  return table_unless_bare(rows);
}

/// `suffix` ends each title.
std::string groups_html(std::span<const trial> trials, const std::string& heading,
                        const std::string& suffix) {
  return panel("By role" + suffix,
               "Players count under the role that they listed first. The last two columns are of "
               "all who played the role.",
               table_unless_bare(role_rows(trials, heading)), panel_width::whole) +
         panel("By party size" + suffix, "", table_unless_bare(party_rows(trials, heading)),
               panel_width::whole);
}

std::string sweep_html(const study& done, const std::string& mode) {
  if (done.sweep.empty()) return {};
  const std::vector<trial> points = done.sweep_in(mode);
  const chart curve = sweep_chart(done, mode);
  const bool any_loses = std::ranges::any_of(
      curve.lines.front().points, [](const chart_point& point) { return !point.caveat.empty(); });
  const char* advice = any_loses ? "A red ring loses players, and its wait and gap leave them out, "
                                   "so it is no bargain however low it lies. "
                                   "Among the others, lower and further left is better."
                                 : "Lower and further left is better.";
  return panel("Who gets a match, by " + done.sweep_key,
               "Players give up as the trace's own did. It cannot tell how many would at waits "
               "longer than any that it has.",
               outcome_bars(points)) +
         panel(curve.title, advice, chart_as_html(curve)) +
         panel("The sweep's figures", "Waits and gaps are of matched tickets only.",
               html_table(sweep_rows(done, mode)), panel_width::whole) +
         groups_html(points, done.sweep_key, ", in the sweep");
}

std::string mode_html(const study& done, const std::string& mode) {
  table_rows figures = comparison_rows(done, mode);
  figures[0][0].clear();
  const std::vector<trial> runs = done.configurations_in(mode);
  std::string html = sweep_html(done, mode);
  html += panel("Outcome",
                "Shares are of the tickets that ended, and waits and gaps of those that were "
                "matched. Tickets that were still waiting when the trace ended are counted apart.",
                outcome_bars(runs) + html_table(figures), panel_width::whole);
  html += groups_html(runs, "rules", "");
  for (const chart& plot : charts_of(done, mode))
    html += panel(plot.title, "", chart_as_html(plot));

  const auto for_each_run = [&](const std::string& title, std::string_view note, panel_width width,
                                const auto& html_of) {
    for (const study::run& run : done.runs) {
      if (!run.modes.contains(mode)) continue;
      html += panel(titled_for(done, run, title), note, html_of(run), width);
    }
  };
  for_each_run("Who expired, and why", "", panel_width::whole, [&](const study::run& run) {
    return run.records.contains(mode) ? expiries_html(run.records.at(mode)) : "";
  });
  for_each_run("Rows that a node would refuse", "", panel_width::whole,
               [&](const study::run& run) { return refusals_html(run.result.modes.at(mode)); });
  for_each_run("By region", "", panel_width::whole,
               [&](const study::run& run) { return regions_html(*run.result.quality, mode); });
  for_each_run("Win rates", "Results are drawn by lot, from the teams' ratings alone.",
               panel_width::half,
               [&](const study::run& run) { return win_rates_html(*run.result.quality, mode); });
  return fmt::format("<h2>{}</h2>\n<div class=\"panels\">\n{}</div>\n", html_text(mode), html);
}

std::string differences_html(const named_rules& first, const named_rules& second) {
  table_rows rows{{"key", first.name, second.name}};
  for (const rule_difference& key : differences(first.book, second.book)) {
    rows.push_back({key.key, key.before, key.after});
  }
  return panel("What differs", "", rows.size() > 1 ? html_table(rows) : "Nothing.");
}

}  // namespace

std::string report_page(const study& done) {
  const std::string title = "Simulation of " + done.trace_name;
  std::string rules = done.runs.front().rules.name;
  if (done.runs.size() > 1) rules += " and with " + done.runs.back().rules.name;
  std::string body =
      fmt::format("<h1>{}</h1>\n<p>{} tickets over {:.0f} s, with {}.</p>\n", html_text(title),
                  done.rows, to_seconds(done.last_arrival - done.first_arrival), html_text(rules));
  for (const std::string& warning : done.warnings) body += warning_html(warning);
  if (done.runs.size() > 1) body += differences_html(done.runs[0].rules, done.runs[1].rules);
  for (const std::string& mode : done.modes()) body += mode_html(done, mode);
  return html_page(title, body);
}

}  // namespace greenroom
