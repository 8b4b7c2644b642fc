#include "tools/simulate/report/html.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace greenroom {
namespace {

constexpr std::string_view report_style = R"(
:root { color-scheme: light dark; --page: #f3f5f4; --panel: #fff; --rule: #e0e6e3;
  --text: #17211d; --muted: #5a6862; --first: #1f63c6; --second: #b35c00; --alarm: #bd2730; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0c1210; --panel: #141c19; --rule: #25322d; --text: #e5ede9; --muted: #94a59d;
    --first: #6fb0ff; --second: #f2b350; --alarm: #ff8385; }
}
* { box-sizing: border-box; }
body { max-width: 1160px; margin: 0 auto; padding: 28px 20px 48px; background: var(--page);
  color: var(--text); font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 24px; }
h2 { margin: 32px 0 12px; font-size: 19px; }
h3 { margin: 0; font-size: 14px; }
p { margin: 2px 0 10px; color: var(--muted); }
.panels { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); }
.panel { padding: 14px 16px; border: 1px solid var(--rule); border-radius: 10px;
  background: var(--panel); overflow-x: auto; }
.wide { grid-column: 1 / -1; }
.warning { margin: 10px 0 0; color: var(--alarm); font-weight: 600; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums;
  overflow-wrap: normal; }
th, td { padding: 3px 14px 3px 0; text-align: left; vertical-align: top; }
th { color: var(--muted); font-weight: 500; vertical-align: bottom; }
td { border-top: 1px solid var(--rule); }
.figure { text-align: right; }
td.figure { white-space: nowrap; }
summary { margin-top: 10px; color: var(--muted); cursor: pointer; }
.run0 { --tone: var(--first); }
.run1 { --tone: var(--second); }
.key { margin-right: 14px; color: var(--text); font-size: 12px; }
.key::before { content: ""; display: inline-block; width: 18px; margin: 0 6px 3px 0;
  border-top: 2px solid var(--tone); }
.key.dashed::before { border-top-style: dashed; }
svg { display: block; width: 100%; }
svg text { fill: var(--muted); font-size: 11px; }
svg line { stroke: var(--rule); }
svg polyline { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; }
svg .dashed polyline { stroke-width: 1.3; stroke-dasharray: 4 3; }
svg circle { fill: var(--tone); stroke: transparent; stroke-width: 8; }
svg .label { fill: var(--text); font-weight: 600; }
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
  std::string html = "<table>";
  for (const std::vector<std::string>& row : rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html += fmt::format("<{0}{1}>{2}</{0}>", &row == rows.data() ? "th" : "td",
                          figures[i] ? R"( class="figure")" : "", html_text(row[i]));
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
