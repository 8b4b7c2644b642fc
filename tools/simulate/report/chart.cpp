#include "tools/simulate/report/chart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/simulate/report/html.hpp"

namespace greenroom {
namespace {

constexpr double chart_width = 520;
constexpr double chart_height = 270;
constexpr double plot_left = 46;
constexpr double plot_right = chart_width - 22;
constexpr double plot_top = 28;
constexpr double plot_bottom = chart_height - 38;

/// Maps values to pixels, between round numbers that hold them all.
class chart_axis {
public:
  chart_axis(double lowest, double highest, double from_pixel, double to_pixel)
      : from_pixel_{from_pixel}, to_pixel_{to_pixel} {
    constexpr double most_ticks = 7;
    constexpr double finest = 1e-6;  // Of the values' size, so that ticks stay distinct.
    const double span = highest > lowest ? highest - lowest : 1;
    step_ = round_step(std::max({span / most_ticks, std::abs(highest) * finest, finest}));
    first_ = std::floor(lowest / step_);
    steps_ = std::max(1, static_cast<int>(std::ceil(highest / step_) - first_));
  }

  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] double tick(int index) const { return (first_ + index) * step_; }
  [[nodiscard]] double pixel(double value) const {
    return from_pixel_ + (to_pixel_ - from_pixel_) * (value / step_ - first_) / steps_;
  }

private:
  double from_pixel_;
  double to_pixel_;
  double step_ = 1;
  double first_ = 0;
  int steps_ = 1;
};

std::string grid_of(const chart& plot, const chart_axis& across, const chart_axis& up) {
  std::string svg;
  for (int i = 0; i <= up.steps(); ++i) {
    svg +=
        fmt::format(R"(<line x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/>)"
                    R"(<text x="{0}" y="{2:.1f}" dx="-7" dy="4" text-anchor="end">{3:.7g}</text>)",
                    plot_left, plot_right, up.pixel(up.tick(i)), up.tick(i));
  }
  for (int i = 0; i <= across.steps(); ++i) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" dy="16" text-anchor="middle">{:.7g}</text>)",
                       across.pixel(across.tick(i)), plot_bottom, across.tick(i));
  }
  return svg + fmt::format(R"(<text y="14">{}</text>)"
                           R"(<text x="{}" y="{}" dy="-4" text-anchor="middle">{}</text>)",
                           html_text(plot.y_name), (plot_left + plot_right) / 2, chart_height,
                           html_text(plot.x_name));
}

std::string line_of(const chart_line& line, const chart_axis& across, const chart_axis& up) {
  constexpr double label_width = 30;
  constexpr double label_height = 12;
  std::string corners;
  std::string marks;
  std::vector<std::pair<double, double>> labelled;
  for (const chart_point& point : line.points) {
    const double x = across.pixel(point.x);
    const double y = up.pixel(point.y);
    corners += fmt::format("{:.1f},{:.1f} ", x, y);
    marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)", x,
                         y, point.label.empty() ? 1.8 : 4, html_text(point.note));
    const bool crowded = std::ranges::any_of(labelled, [&](const auto& other) {
      return std::abs(other.first - x) < label_width && std::abs(other.second - y) < label_height;
    });
    if (point.label.empty() || crowded) continue;
    labelled.emplace_back(x, y);
    marks += fmt::format(R"(<text class="label" x="{:.1f}" y="{:.1f}" dx="6" dy="-6">{}</text>)", x,
                         y, html_text(point.label));
  }
  return fmt::format("<g class=\"run{}{}\"><polyline points=\"{}\"/>{}</g>\n", line.run,
                     line.dashed ? " dashed" : "", corners, marks);
}

}  // namespace

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double times : {1, 2, 5}) {
    if (times * power >= least) return times * power;
  }
  return 10 * power;
}

std::string chart_as_html(const chart& plot) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::string legend;
  for (const chart_line& line : plot.lines) {
    for (const chart_point& point : line.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
    if (line.name.empty()) continue;
    legend += fmt::format(R"(<span class="key run{}{}">{}</span> )", line.run,
                          line.dashed ? " dashed" : "", html_text(line.name));
  }
  if (xs.empty()) return {};

  const chart_axis across{std::ranges::min(xs), std::ranges::max(xs), plot_left, plot_right};
  const chart_axis up{plot.y_from_zero ? 0 : std::ranges::min(ys), std::ranges::max(ys),
                      plot_bottom, plot_top};
  std::string svg = grid_of(plot, across, up);
  for (const chart_line& line : plot.lines) svg += line_of(line, across, up);
  return fmt::format(R"(<div>{}</div><svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)",
                     legend, chart_width, chart_height, html_text(plot.title), svg);
}

}  // namespace greenroom
