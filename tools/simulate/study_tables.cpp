#include "tools/simulate/study_tables.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "node/system/printable.hpp"
#include "tools/simulate/warnings.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

using maybe_figure = std::optional<double>;

struct headline_figure {
  enum flag : std::uint8_t { in_sweep = 1, unless_zero = 2 };

  const char* name;
  int decimals;
  maybe_figure (*of)(const mode_headline&);
  int flags = 0;

  [[nodiscard]] maybe_figure in(const trial& run) const {
    return run.figures == nullptr ? std::nullopt : of(*run.figures);
  }

  [[nodiscard]] bool says_something(std::span<const trial> trials) const {
    return std::ranges::any_of(trials, [&](const trial& run) {
      const maybe_figure value = in(run);
      return value && (*value != 0 || (flags & unless_zero) == 0);
    });
  }
};

maybe_figure as_percent(maybe_figure share) {
  return share ? maybe_figure{100 * *share} : std::nullopt;
}

maybe_figure part_of(const std::optional<sample_figures>& sample, double sample_figures::*which) {
  return sample ? maybe_figure{*sample.*which} : std::nullopt;
}

template <auto Count>
maybe_figure count_figure(const mode_headline& mode) {
  return static_cast<double>(std::invoke(Count, mode));
}

template <auto Count>
maybe_figure fate_figure(const mode_headline& mode) {
  return as_percent(mode.all.share(mode.all.*Count));
}

template <auto Share>
maybe_figure share_figure(const mode_headline& mode) {
  return as_percent(mode.*Share);
}

template <auto Which>
maybe_figure wait_figure(const mode_headline& mode) {
  return part_of(mode.all.wait, Which);
}

template <auto Sample, auto Which>
maybe_figure sample_figure(const mode_headline& mode) {
  return part_of(mode.*Sample, Which);
}

template <auto Figure>
maybe_figure party_figure(const mode_headline& mode) {
  return mode.has_parties() ? Figure(mode) : std::nullopt;
}

maybe_figure still_waiting_figure(const mode_headline& mode) {
  return static_cast<double>(mode.all.still_waiting);
}

using head = mode_headline;
constexpr int swept = headline_figure::in_sweep;
constexpr int if_any = headline_figure::unless_zero;

// Who got no match comes first, because the waits and gaps leave them out.
constexpr std::array<headline_figure, 22> headline_figures{{
    {"tickets", 0, count_figure<&head::tickets>},
    {"matches", 0, count_figure<&head::matches>},
    {"matched (%)", 2, fate_figure<&fate_figures::matched>, swept},
    {"gave up (%)", 2, fate_figure<&fate_figures::gave_up>, swept},
    {"expired (%)", 2, fate_figure<&fate_figures::expired>, swept},
    {"of which no answer (%)", 2, fate_figure<&fate_figures::no_answer>, if_any},
    {"declined (%)", 2, fate_figure<&fate_figures::declined>, swept | if_any},
    {"still waiting", 0, still_waiting_figure, swept | if_any},
    {"refused", 0, count_figure<&head::refused>, swept | if_any},
    {"mean wait (s)", 2, wait_figure<&sample_figures::mean>, swept},
    {"p50 wait (s)", 2, wait_figure<&sample_figures::p50>},
    {"p90 wait (s)", 2, wait_figure<&sample_figures::p90>, swept},
    {"p99 wait (s)", 2, wait_figure<&sample_figures::p99>},
    {"mean gap", 1, sample_figure<&head::rating_gap, &sample_figures::mean>, swept},
    {"p50 gap", 1, sample_figure<&head::rating_gap, &sample_figures::p50>},
    {"p90 gap", 1, sample_figure<&head::rating_gap, &sample_figures::p90>, swept},
    {"mean team gap", 1, sample_figure<&head::team_gap, &sample_figures::mean>, swept},
    {"got first role (%)", 1, share_figure<&head::first_role_share>, swept},
    {"got first idol (%)", 1, share_figure<&head::first_idol_share>, swept},
    {"bots' seats (%)", 1, share_figure<&head::bot_share>, swept | if_any},
    {"uneven parties (%)", 1, party_figure<share_figure<&head::uneven_party_share>>, swept},
    {"mean party gap", 2, party_figure<sample_figure<&head::party_gap, &sample_figures::mean>>},
}};

std::string figure_cell(maybe_figure value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "-";
}

std::string fate_cell(const fate_figures& fates, std::size_t count) {
  return fates.ended() == 0 ? "-" : figure_cell(as_percent(fates.share(count)), 2) + '%';
}

std::vector<std::string> group_headings(const char* group, const char* counted) {
  return {group, counted, "gave up", "expired", "still waiting", "p50 wait (s)", "p90 wait (s)"};
}

std::vector<std::string> group_cells(std::string name, const fate_figures& fates) {
  return {std::move(name),
          fmt::to_string(fates.count()),
          fate_cell(fates, fates.gave_up),
          fate_cell(fates, fates.expired),
          fmt::to_string(fates.still_waiting),
          figure_cell(part_of(fates.wait, &sample_figures::p50), 2),
          figure_cell(part_of(fates.wait, &sample_figures::p90), 2)};
}

/// One group's rows are together, so that the eye can follow it from trial to trial.
template <class Key, class Figures, class Cells>
table_rows grouped_rows(std::span<const trial> trials, const std::string& heading,
                        std::map<Key, Figures> mode_headline::*groups,
                        std::vector<std::string> headings, Cells cells_of) {
  std::map<Key, table_rows> grouped;
  for (const trial& run : trials) {
    if (run.figures == nullptr) continue;
    for (const auto& [key, figures] : run.figures->*groups) {
      std::vector<std::string>& row = grouped[key].emplace_back(cells_of(key, figures));
      if (trials.size() > 1) row.insert(row.begin() + 1, run.name);
    }
  }
  if (trials.size() > 1) headings.insert(headings.begin() + 1, heading);
  table_rows rows{std::move(headings)};
  for (const auto& [key, own] : grouped) rows.insert(rows.end(), own.begin(), own.end());
  return rows;
}

/// After an empty line. Empty if there are only headings.
std::string rows_as_text(const table_rows& rows) {
  if (rows.size() < 2) return {};
  std::vector<std::string> headings = rows.front();
  for (std::string& heading : headings) heading = printable(std::move(heading));
  text_table table{std::move(headings)};
  for (std::size_t i = 1; i < rows.size(); ++i) table.add(rows[i]);
  return '\n' + table.to_string();
}

table_rows with_mode(table_rows rows, const std::string& mode) {
  for (auto& row : rows) row.insert(row.begin(), &row == rows.data() ? "mode" : mode);
  return rows;
}

std::string groups_as_text(std::span<const trial> trials, const std::string& heading,
                           const std::string& mode) {
  return rows_as_text(with_mode(role_rows(trials, heading), mode)) +
         rows_as_text(with_mode(party_rows(trials, heading), mode));
}

/// A trial to a row, with those of the figures that say something.
table_rows rows_of_trials(std::span<const trial> trials, const std::string& heading,
                          std::span<const headline_figure> figures, int needed_flags) {
  table_rows rows{{heading}};
  for (const trial& run : trials) rows.push_back({run.name});
  for (const headline_figure& figure : figures) {
    if ((figure.flags & needed_flags) != needed_flags || !figure.says_something(trials)) continue;
    rows[0].emplace_back(figure.name);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      rows[i + 1].push_back(figure_cell(figure.in(trials[i]), figure.decimals));
    }
  }
  return rows;
}

table_rows outcome_rows(const headlines& modes) {
  table_rows rows{{"mode", "tickets", "matched", "gave up", "share", "expired", "share", "declined",
                   "still waiting", "refused", "matches"}};
  for (const auto& [name, mode] : modes) {
    const fate_figures& all = mode.all;
    rows.push_back({name, fmt::to_string(mode.tickets()), fmt::to_string(all.matched),
                    fmt::to_string(all.gave_up), fate_cell(all, all.gave_up),
                    fmt::to_string(all.expired), fate_cell(all, all.expired),
                    fmt::to_string(all.declined), fmt::to_string(all.still_waiting),
                    fmt::to_string(mode.refused), fmt::to_string(mode.matches)});
  }
  return rows;
}

table_rows spread_rows(const headlines& modes) {
  table_rows rows{{"mode", "wait (s): mean", "p50", "p90", "p99", "rating gap: mean", "p50", "p90",
                   "p99", "team gap: p50"}};
  for (const auto& [name, mode] : modes) {
    std::vector<std::string>& cells = rows.emplace_back(1, name);
    for (const auto& [sample, decimals] :
         {std::pair{mode.all.wait, 2}, std::pair{mode.rating_gap, 1}}) {
      for (const auto which : {&sample_figures::mean, &sample_figures::p50, &sample_figures::p90,
                               &sample_figures::p99}) {
        cells.push_back(figure_cell(part_of(sample, which), decimals));
      }
    }
    cells.push_back(figure_cell(part_of(mode.team_gap, &sample_figures::p50), 1));
  }
  return rows;
}

}  // namespace

table_rows comparison_rows(const study& done, const std::string& mode) {
  const std::vector<trial> runs = done.configurations_in(mode);
  table_rows rows{{mode}};
  for (const trial& run : runs) rows[0].push_back(run.name);
  if (runs.size() > 1) rows[0].emplace_back("change");
  for (const headline_figure& figure : headline_figures) {
    if (!figure.says_something(runs)) continue;
    std::vector<std::string>& row = rows.emplace_back(1, figure.name);
    const maybe_figure before = figure.in(runs.front());
    row.push_back(figure_cell(before, figure.decimals));
    if (runs.size() == 1) continue;
    const maybe_figure after = figure.in(runs.back());
    row.push_back(figure_cell(after, figure.decimals));
    row.push_back(before && after ? fmt::format("{:+.{}f}", *after - *before, figure.decimals)
                                  : "-");
  }
  return rows;
}

table_rows sweep_rows(const study& done, const std::string& mode) {
  const std::vector<trial> points = done.sweep_in(mode);
  table_rows rows = rows_of_trials(points, done.sweep_key, headline_figures, swept);
  const std::vector<std::string> losses = losses_among(points);
  if (std::ranges::all_of(losses, &std::string::empty)) return rows;
  rows[0].insert(rows[0].begin() + 1, "loses players");
  for (std::size_t i = 0; i < losses.size(); ++i) {
    rows[i + 1].insert(rows[i + 1].begin() + 1, losses[i]);
  }
  return rows;
}

table_rows role_rows(std::span<const trial> trials, const std::string& heading) {
  std::vector<std::string> headings = group_headings("first role", "players");
  headings.insert(headings.end(), {"got it", "played by", "their p50 wait (s)"});
  return grouped_rows(
      trials, heading, &mode_headline::by_role, std::move(headings),
      [](const std::string& name, const role_figures& role) {
        std::vector<std::string> cells = group_cells(name.empty() ? "(any)" : name, role.asked);
        const maybe_figure granted = as_percent(role.first_choice_share);
        cells.insert(cells.end(),
                     {granted ? figure_cell(granted, 1) + '%' : "-",
                      name.empty() ? "-" : fmt::to_string(role.played),
                      figure_cell(part_of(role.played_wait, &sample_figures::p50), 2)});
        return cells;
      });
}

table_rows party_rows(std::span<const trial> trials, const std::string& heading) {
  const bool any = std::ranges::any_of(trials, [](const trial& run) {
    return run.figures != nullptr && run.figures->has_parties();
  });
  return grouped_rows(any ? trials : trials.first(0), heading, &mode_headline::by_party_size,
                      group_headings("party size", "tickets"),
                      [](std::size_t size, const fate_figures& fates) {
                        return group_cells(fmt::to_string(size), fates);
                      });
}

std::string summary_as_text(const simulation_summary& summary) {
  const headlines modes = headlines_of(summary);
  std::vector<trial> each;
  each.reserve(modes.size());
  for (const auto& [name, mode] : modes) each.push_back({name, &mode});

  std::string text = rows_as_text(outcome_rows(modes)) + rows_as_text(spread_rows(modes));
  constexpr std::size_t about_seats = 5;
  const table_rows seats =
      rows_of_trials(each, "mode", std::span{headline_figures}.last(about_seats), 0);
  if (seats.front().size() > 1) text += rows_as_text(seats);
  for (const trial& mode : each) text += groups_as_text({&mode, 1}, {}, mode.name);

  table_rows refusals{{"mode", "refused as", "tickets", "first on line", "because"}};
  for (const auto& [name, mode] : summary) {
    for (const auto& [error, those] : mode.refused) {
      refusals.push_back({name, error, fmt::to_string(those.count),
                          fmt::to_string(those.first_line), those.first_message});
    }
  }
  return (text + rows_as_text(refusals)).erase(0, 1);
}

std::string trials_as_text(const study& done) {
  std::string text;
  for (const std::string& mode : done.modes()) {
    if (done.runs.size() > 1) {
      text += rows_as_text(comparison_rows(done, mode));
      text += groups_as_text(done.configurations_in(mode), "rules", mode);
    }
    if (done.sweep.empty()) continue;
    text += rows_as_text(with_mode(sweep_rows(done, mode), mode));
    text += groups_as_text(done.sweep_in(mode), done.sweep_key, mode);
  }
  return text;
}

}  // namespace greenroom
