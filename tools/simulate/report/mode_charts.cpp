#include "tools/simulate/report/mode_charts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "tools/simulate/warnings.hpp"

namespace greenroom {
namespace {

using plotted_samples = std::vector<mode_record::sample> mode_record::*;

/// How samples are grouped along the x axis. Both runs share one.
struct chart_bins {
  std::string title;
  std::string axis;
  bool by_rating = false;
  double origin = 0;  ///< Taken from a time, which is then divided by `unit`.
  double unit = 1;
  double width = 1;
  double lowest = -HUGE_VAL;  ///< Samples beyond these join the outermost bins.
  double highest = HUGE_VAL;

  /// The middle of the sample's bin.
  [[nodiscard]] std::optional<double> of(const mode_record::sample& sample) const {
    if (by_rating && !sample.rating) return std::nullopt;
    const double x = by_rating ? *sample.rating : (sample.time - origin) / unit;
    return (std::floor(std::clamp(x, lowest, highest) / width) + 0.5) * width;
  }
};

/// Fewer for a few tickets, so that a point rests on several.
double bins_for(std::size_t tickets) {
  return std::clamp(std::sqrt(static_cast<double>(tickets)), 4.0, 30.0);
}

chart_bins bins_of_time(const study& done, std::size_t tickets) {
  const duration span = std::max<duration>(done.last_arrival - done.first_arrival, 1s);
  const auto [unit, name] = span > 5h      ? std::pair{3600.0, "hours"}
                            : span > 10min ? std::pair{60.0, "minutes"}
                                           : std::pair{1.0, "seconds"};
  return {.title = "over time",
          .axis = fmt::format("{} from the first arrival", name),
          .origin = to_seconds(done.first_arrival),
          .unit = unit,
          .width = round_step(to_seconds(span) / unit / bins_for(tickets)),
          .highest = std::nextafter(to_seconds(span) / unit, 0.0)};
}

chart_bins bins_of_rating(const std::vector<mode_record::sample>& tickets) {
  chart_bins bins{.title = "by rating", .axis = "rating", .by_rating = true};
  std::vector<double> ratings;
  for (const mode_record::sample& ticket : tickets) {
    if (ticket.rating) ratings.push_back(*ticket.rating);
  }
  if (ratings.empty()) ratings.push_back(0);
  // One rating that is far out should not squeeze all others into one bin.
  std::ranges::sort(ratings);
  const std::size_t outliers = ratings.size() / 1000;
  bins.lowest = ratings[outliers];
  bins.highest = ratings[ratings.size() - 1 - outliers];
  bins.width = round_step(std::max((bins.highest - bins.lowest) / bins_for(ratings.size()), 1e-3));
  return bins;
}

struct plotted_figure {
  const char* title;
  const char* unit;
  const char* counts;
  plotted_samples samples;
  std::vector<std::pair<const char*, double sample_figures::*>> lines;  ///< A second is dashed.
};

/// The stretches of time whose arrivals are in good part still waiting. Only the quick among those
/// have an outcome, so a point there would show an improvement that is none.
std::set<double> unsettled_bins(const mode_record& record, const chart_bins& bins) {
  constexpr int ended_for_each_waiting = 10;
  if (bins.by_rating) return {};
  std::map<double, int> balance;
  for (const mode_record::sample& player : record.still_waiting) {
    balance[bins.of(player).value_or(0)] += ended_for_each_waiting;
  }
  for (const mode_record::sample& player : record.expiries) --balance[bins.of(player).value_or(0)];
  std::set<double> unsettled;
  for (const auto& [x, excess] : balance) {
    if (excess > 0) unsettled.insert(x);
  }
  return unsettled;
}

chart chart_of(const study& done, const std::string& mode, const plotted_figure& figure,
               const chart_bins& bins) {
  chart plot{fmt::format("{} {}", figure.title, bins.title), bins.axis, figure.unit};
  for (std::size_t run = 0; run < done.runs.size(); ++run) {
    const auto record = done.runs[run].records.find(mode);
    if (record == done.runs[run].records.end()) continue;
    std::map<double, std::vector<double>> binned;
    for (const mode_record::sample& sample : record->second.*figure.samples) {
      if (const std::optional<double> x = bins.of(sample)) binned[*x].push_back(sample.value);
    }
    for (const double x : unsettled_bins(record->second, bins)) binned.erase(x);
    bool dashed = false;
    for (const auto& [name, which] : figure.lines) {
      chart_line& line =
          plot.lines.emplace_back(chart_line{name, run, std::exchange(dashed, true)});
      if (done.runs.size() > 1)
        line.name = fmt::format("{}, with {}", name, done.runs[run].rules.name);
      for (const auto& [x, values] : binned) {
        const double y = figures_of(values).value().*which;
        line.points.push_back({x, y,
                               fmt::format("{:.7g} to {:.7g}: {:.4g} ({}: {})", x - bins.width / 2,
                                           x + bins.width / 2, y, figure.counts, values.size())});
      }
    }
  }
  return plot;
}

}  // namespace

std::vector<chart> charts_of(const study& done, const std::string& mode) {
  const auto used = std::ranges::find_if(
      done.runs, [&](const study::run& run) { return run.records.contains(mode); });
  if (used == done.runs.end()) return {};
  const std::vector<mode_record::sample>& tickets = used->records.at(mode).expiries;
  const chart_bins time = bins_of_time(done, tickets.size());
  const chart_bins rating = bins_of_rating(tickets);

  const std::pair median{"median", &sample_figures::p50};
  const std::pair slow{"p90", &sample_figures::p90};
  std::vector<plotted_figure> figures{
      {"Wait", "seconds", "players", &mode_record::waits, {median, slow}},
      {"Rating gap", "points", "matches", &mode_record::gaps, {median, slow}}};
  const auto any_run_has = [&](std::size_t fate_figures::*count) {
    return std::ranges::any_of(done.configurations_in(mode), [&](const trial& run) {
      return run.figures != nullptr && run.figures->all.*count > 0;
    });
  };
  const std::pair share{"share", &sample_figures::mean};
  if (any_run_has(&fate_figures::gave_up)) {
    figures.push_back({"Gave up", "% of players", "players", &mode_record::give_ups, {share}});
  }
  if (any_run_has(&fate_figures::expired)) {
    figures.push_back({"Expired", "% of players", "players", &mode_record::expiries, {share}});
  }

  std::vector<chart> charts;
  charts.reserve(2 * figures.size());
  for (const plotted_figure& figure : figures) {
    charts.push_back(chart_of(done, mode, figure, time));
    charts.push_back(chart_of(done, mode, figure, rating));
  }
  return charts;
}

chart sweep_chart(const study& done, const std::string& mode) {
  const std::vector<trial> trials = done.sweep_in(mode);
  const std::vector<std::string> losses = losses_among(trials);
  chart_line gaps{done.sweep_key};
  chart_line unmatched{done.sweep_key};
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const auto& [value, figures] = trials[i];
    if (figures == nullptr || !figures->all.wait) continue;
    const fate_figures& all = figures->all;
    const auto percent = [&](std::size_t count) { return 100 * all.share(count).value_or(0); };
    const std::string note = fmt::format("At {}, {:.2f}% gave up and {:.2f}% expired", value,
                                         percent(all.gave_up), percent(all.expired));
    unmatched.points.push_back(
        {all.wait->mean, percent(all.gave_up + all.expired), note, value, losses[i]});
    if (figures->rating_gap) {
      gaps.points.push_back({all.wait->mean, figures->rating_gap->mean, note, value, losses[i]});
    }
  }
  const std::string across = "mean wait of those who were matched, in seconds";
  if (gaps.points.empty()) {
    return {"Wait against players lost", across, "% gave up or expired", true, {unmatched}};
  }
  return {"Wait against fairness", across, "mean rating gap", false, {gaps}};
}

}  // namespace greenroom
