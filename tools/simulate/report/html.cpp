#include "tools/simulate/report/html.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace greenroom {
namespace {

constexpr std::string_view report_style = R"(
:root { color-scheme: light dark; --page: #f3f5f4; --panel: #fff; --rule: #e0e6e3;
  --text: #17211d; --muted: #5a6862; --first: #1f63c6; --second: #b35c00; --alarm: #bd2730;
  --good: #5f9c83; --late: #e08a1e; --other: #8a63c9; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0c1210; --panel: #141c19; --rule: #25322d; --text: #e5ede9; --muted: #94a59d;
    --first: #6fb0ff; --second: #f2b350; --alarm: #ff8385; --good: #3f7d64; }
}
* { box-sizing: border-box; }
body { max-width: 1160px; margin: 0 auto; padding: 28px 20px 48px; background: var(--page);
  color: var(--text); font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 24px; }
h2 { margin: 32px 0 12px; font-size: 19px; }
h3 { margin: 0; font-size: 15px; }
h4 { margin: 0; font-size: 13px; }
p { margin: 2px 0 10px; color: var(--muted); }
.panels { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); }
.panel { min-width: 0; padding: 14px 16px; border: 1px solid var(--rule); border-radius: 10px;
  background: var(--panel); overflow-x: auto; }
body > .panel { margin-top: 16px; }
.wide { grid-column: 1 / -1; }
.warning { margin: 10px 0 0; padding-left: 10px; border-left: 3px solid var(--alarm);
  color: var(--text); font-weight: 600; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
table:not(.cards) { max-width: 680px; }
table:not(.cards) td:first-child { min-width: 9em; }
th, td { padding: 3px 14px 3px 0; text-align: left; vertical-align: top; overflow-wrap: normal; }
th:last-child, td:last-child { padding-right: 0; }
th { color: var(--muted); font-weight: 500; vertical-align: bottom; }
td { border-top: 1px solid var(--rule); }
.long { min-width: 5em; overflow-wrap: anywhere; }
.figure { text-align: right; }
td.figure { white-space: nowrap; }
summary { margin-top: 10px; color: var(--muted); cursor: pointer; }
.outcome { margin: 8px 0; font-size: 13px; }
.outcome b { margin-right: 10px; }
.outcome.loses b { color: var(--alarm); }
.part { margin-right: 10px; white-space: nowrap; }
.part::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 5px;
  border-radius: 2px; background: var(--tone); }
.bar { display: flex; gap: 1px; height: 12px; margin-top: 2px; }
.bar i { background: var(--tone); }
.matched { --tone: var(--good); }
.gave-up { --tone: var(--alarm); }
.expired { --tone: var(--late); }
.declined { --tone: var(--other); }
.waiting { --tone: var(--muted); }
.refused { --tone: var(--text); }
.run0 { --tone: var(--first); }
.run1 { --tone: var(--second); }
.key { display: inline-flex; margin-right: 14px; color: var(--text); font-size: 12px; }
.key::before { content: ""; flex: none; width: 28px; margin: 8px 6px 0 0;
  border-top: 2px solid var(--tone); }
.key.dashed::before { border-top-style: dashed; }
.key.under::before { border-top-width: 4px; opacity: .5; }
.plot { container-type: inline-size; max-width: 640px; }
svg { --unit: 1px; display: block; width: 100%; overflow: visible; }
@container (min-width: 400px) { svg { --unit: .85px; } }
@container (min-width: 480px) { svg { --unit: .68px; } }
svg * { vector-effect: non-scaling-stroke; }
svg text { fill: var(--muted); font-size: calc(11.5 * var(--unit)); }
svg line { stroke: var(--rule); }
svg polyline { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; }
svg circle { r: calc(1.8 * var(--unit)); fill: var(--tone); stroke: transparent; stroke-width: 8; }
svg .dashed polyline { stroke-width: 1.3; stroke-dasharray: 4 3; }
svg .dashed circle { r: calc(3.4 * var(--unit)); fill: transparent; stroke: var(--tone); stroke-width: 1; }
svg .under { opacity: .5; }
svg .under polyline { stroke-width: 6; }
svg .under circle { r: calc(3.4 * var(--unit)); }
svg .under.dashed polyline { stroke-width: 4.5; stroke-dasharray: 7 4; }
svg .under.dashed circle { r: calc(5 * var(--unit)); }
svg circle.named { r: calc(4 * var(--unit)); }
svg circle.loses { fill: var(--panel); stroke: var(--alarm); stroke-width: 2; }
svg .leader { stroke: var(--muted); }
svg .label { fill: var(--text); font-weight: 600; stroke: var(--panel); stroke-width: 3;
  paint-order: stroke; }
svg .label.loses { fill: var(--alarm); }
@media (max-width: 760px) {
  body { padding: 16px 10px 32px; }
  h1 { font-size: 19px; }
  .panel { padding: 12px; }
  th, td { padding-right: 8px; }
  .cards, .cards tbody { display: block; }
  .cards tr { display: grid; grid-template-columns: repeat(3, 1fr); gap: 4px 8px; padding: 8px 0;
    border-top: 1px solid var(--rule); }
  .cards tr:first-child, .cards td:empty { display: none; }
  .cards td { padding: 0; border: 0; text-align: left; }
  .cards td:first-child { font-weight: 700; }
  .cards td.long { grid-column: 1 / -1; }
  .cards td::before { content: attr(data-heading); display: block; color: var(--muted);
    font-size: 11px; font-weight: 400; white-space: normal; overflow-wrap: anywhere; }
}
)";

bool is_figure_cell(const std::string& cell) {
  return cell.find_first_not_of("0123456789+-.%") == std::string::npos;
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped = absl::StrReplaceAll(
      std::string{text},
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
  std::ranges::replace_if(escaped, absl::ascii_iscntrl, '?');
  return escaped;
}

std::string html_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<bool> figures(rows.front().size(), true);
  for (std::size_t row = 1; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < figures.size(); ++i) {
      if (i == 0 || !is_figure_cell(rows[row].at(i))) figures[i] = false;
    }
  }
  constexpr std::size_t most_columns_on_a_phone = 4;
  constexpr std::size_t longest_unbroken = 22;
  const bool as_cards = figures.size() > most_columns_on_a_phone;
  std::string html = as_cards ? R"(<table class="cards">)" : "<table>";
  for (const std::vector<std::string>& row : rows) {
    const bool is_heading = &row == rows.data();
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::string style = figures[i] ? "figure" : "";
      if (row[i].size() > longest_unbroken) style += figures[i] ? " long" : "long";
      std::string attributes = style.empty() ? "" : fmt::format(R"( class="{}")", style);
      if (as_cards && !is_heading) {
        attributes += fmt::format(R"( data-heading="{}")", html_text(rows.front()[i]));
      }
      html +=
          fmt::format("<{0}{1}>{2}</{0}>", is_heading ? "th" : "td", attributes, html_text(row[i]));
    }
    html += "</tr>\n";
  }
  return html + "</table>";
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                     html_text(title), report_style, body);
}

}  // namespace greenroom
