#include "tools/simulate/report/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "tools/simulate/report/dot_labels.hpp"
#include "tools/simulate/report/html.hpp"

namespace greenroom {
namespace {

// A unit is about a pixel on a phone. Where the picture is wider, the page's style makes text and
// dots smaller, so what fits on a phone fits anywhere.
constexpr double chart_width = 330;
constexpr double chart_height = 215;
constexpr double plot_left = 40;
constexpr double plot_right = chart_width - 18;
constexpr double plot_top = 28;
constexpr double plot_bottom = chart_height - 36;

/// Maps values to pixels, between round numbers that hold them all.
class chart_axis {
public:
  chart_axis(double lowest, double highest, double from_pixel, double to_pixel)
      : from_pixel_{from_pixel}, to_pixel_{to_pixel} {
    constexpr double most_ticks = 6;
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
    svg += fmt::format(
        R"(<line x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/>)"
        R"(<text x="{0}" y="{2:.1f}" dx="-6" dy=".35em" text-anchor="end">{3:.7g}</text>)",
        plot_left, plot_right, up.pixel(up.tick(i)), up.tick(i));
  }
  for (int i = 0; i <= across.steps(); ++i) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" dy="15" text-anchor="middle">{:.7g}</text>)",
                       across.pixel(across.tick(i)), plot_bottom, across.tick(i));
  }
  return svg + fmt::format(R"(<text y="14">{}</text>)"
                           R"(<text x="{}" y="{}" dy="-4" text-anchor="middle">{}</text>)",
                           html_text(plot.y_name), (plot_left + plot_right) / 2, chart_height,
                           html_text(plot.x_name));
}

std::string style_of(const chart_line& line, const chart& plot) {
  const bool is_under = line.run < plot.lines.back().run;
  return fmt::format("run{}{}{}", line.run, is_under ? " under" : "", line.dashed ? " dashed" : "");
}

std::string line_of(const chart_line& line, const std::string& style, const chart_axis& across,
                    const chart_axis& up) {
  std::string corners;
  std::string marks;
  for (const chart_point& point : line.points) {
    const double x = across.pixel(point.x);
    const double y = up.pixel(point.y);
    if (point.caveat.empty()) corners += fmt::format("{:.1f},{:.1f} ", x, y);
    const char* kind = point.caveat.empty() ? R"( class="named")" : R"( class="named loses")";
    marks += fmt::format(R"(<circle{} cx="{:.1f}" cy="{:.1f}" r="2"><title>{}</title></circle>)",
                         point.label.empty() ? "" : kind, x, y, html_text(point.note));
  }
  return fmt::format("<g class=\"{}\"><polyline points=\"{}\"/>{}</g>\n", style, corners, marks);
}

/// The points that lie under one dot.
struct dot_of_points {
  double x = 0;
  double y = 0;
  std::vector<const chart_point*> points;

  [[nodiscard]] bool is_marked() const { return !points.front()->caveat.empty(); }

  [[nodiscard]] std::string label(bool with_caveat) const {
    constexpr std::size_t most_listed = 3;
    const chart_point& first = *points.front();
    const bool is_range =
        points.size() > most_listed && points.back() - &first + 1 == std::ssize(points);
    std::string text = first.label;
    for (std::size_t i = 1; i < points.size() && !is_range; ++i) text += ", " + points[i]->label;
    if (is_range) text += " to " + points.back()->label;
    const bool agree =
        std::ranges::count(points, first.caveat, &chart_point::caveat) == std::ssize(points);
    return with_caveat && is_marked() && agree ? text + ": " + first.caveat : text;
  }
};

std::vector<dot_of_points> dots_of(const chart_line& line, const chart_axis& across,
                                   const chart_axis& up, double same_dot) {
  std::vector<dot_of_points> dots;
  for (const chart_point& point : line.points) {
    if (point.label.empty()) continue;
    const double x = across.pixel(point.x);
    const double y = up.pixel(point.y);
    auto dot = std::ranges::find_if(dots, [&](const dot_of_points& other) {
      return std::hypot(other.x - x, other.y - y) < same_dot &&
             other.is_marked() != point.caveat.empty();
    });
    if (dot == dots.end()) dot = dots.insert(dot, {x, y});
    dot->points.push_back(&point);
  }
  return dots;
}

struct line_labels {
  std::vector<dot_of_points> dots;
  std::vector<std::string> texts;
  label_places places;
};

/// A dot that has another within `crowded` goes without its caveat.
line_labels lay_out_labels(std::vector<dot_of_points> dots, double crowded) {
  constexpr double letter_width = 7.2;
  constexpr double letter_height = 13;
  std::vector<std::string> texts;
  std::vector<labelled_dot> sizes;
  texts.reserve(dots.size());
  sizes.reserve(dots.size());
  for (const dot_of_points& dot : dots) {
    texts.push_back(dot.label(std::ranges::none_of(dots, [&](const dot_of_points& other) {
      return &other != &dot && std::hypot(other.x - dot.x, other.y - dot.y) < crowded;
    })));
    const auto letters = static_cast<double>(texts.back().size());
    sizes.push_back({dot.x, dot.y, letter_width * letters, letter_height});
  }
  return {std::move(dots), std::move(texts),
          place_labels(sizes, {plot_left, plot_top - 10, chart_width, plot_bottom + 5})};
}

std::string labels_of(const chart_line& line, const chart_axis& across, const chart_axis& up) {
  // Until all fit, caveats are dropped, and then neighbours share a label.
  constexpr std::array<std::pair<double, double>, 5> same_dot_and_crowded{
      {{5, 0}, {5, 20}, {5, HUGE_VAL}, {10, HUGE_VAL}, {18, HUGE_VAL}}};
  line_labels laid_out;
  for (const auto& [same_dot, crowded] : same_dot_and_crowded) {
    laid_out = lay_out_labels(dots_of(line, across, up, same_dot), crowded);
    if (unplaced_in(laid_out.places) == 0) break;
  }
  const auto& [dots, texts, places] = laid_out;

  std::string svg;
  for (std::size_t i = 0; i < dots.size(); ++i) {
    const std::optional<label_place>& place = places[i];
    if (!place) continue;
    const plot_box& box = place->box;
    if (place->needs_leader) {
      svg += fmt::format(R"(<path class="leader" d="M{:.1f},{:.1f}L{:.1f},{:.1f}"/>)", dots[i].x,
                         dots[i].y, std::clamp(dots[i].x, box.left, box.right),
                         std::clamp(dots[i].y, box.top, box.bottom));
    }
    const char* anchor = place->side > 0 ? "start" : "end";
    svg += fmt::format(
        R"(<text class="label{}" x="{:.1f}" y="{:.1f}" dy=".35em" text-anchor="{}">{}</text>)",
        dots[i].is_marked() ? " loses" : "",
        std::lerp(box.left, box.right, (1 - place->side) / 2.0), (box.top + box.bottom) / 2,
        place->side == 0 ? "middle" : anchor, html_text(texts[i]));
  }
  return svg;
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
    legend += fmt::format(R"(<span class="key {}">{}</span> )", style_of(line, plot),
                          html_text(line.name));
  }
  if (xs.empty()) return {};

  const bool has_labels =
      !plot.lines.front().points.empty() && !plot.lines.front().points.front().label.empty();
  const auto axis_of = [&](double lowest, double highest, double from_pixel, double to_pixel) {
    // A dot in a corner would have no room for its label.
    const double margin = has_labels ? (highest - lowest) / 12 : 0;
    return chart_axis{lowest < 0 ? lowest : std::max(0.0, lowest - margin), highest + margin,
                      from_pixel, to_pixel};
  };
  const chart_axis across =
      axis_of(std::ranges::min(xs), std::ranges::max(xs), plot_left, plot_right);
  const chart_axis up = axis_of(plot.y_from_zero ? 0 : std::ranges::min(ys), std::ranges::max(ys),
                                plot_bottom, plot_top);
  std::string svg = grid_of(plot, across, up);
  for (const chart_line& line : plot.lines) {
    svg += line_of(line, style_of(line, plot), across, up) + labels_of(line, across, up);
  }
  return fmt::format(R"(<div>{}</div><div class="plot">)"
                     R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg></div>)",
                     legend, chart_width, chart_height, html_text(plot.title), svg);
}

}  // namespace greenroom
