#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace greenroom {

struct chart_point {
  double x = 0;
  double y = 0;
  std::string note;   ///< Shown to a pointer that rests on it.
  std::string label;  ///< Written beside it, where there is room.
  /// Why it cannot be compared with the others. It is then marked, says so, and is left off the
  /// line.
  std::string caveat;
};

struct chart_line {
  std::string name;     ///< For the legend. May be empty.
  std::size_t run = 0;  ///< Chooses the colour.
  bool dashed = false;  ///< With rings for dots, which show around those of an equal line.
  std::vector<chart_point> points;
};

struct chart {
  std::string title;
  std::string x_name;
  std::string y_name;
  bool y_from_zero = true;
  std::vector<chart_line> lines;
};

/// A legend and an SVG picture, with axes that fit the points. Empty if there are no points.
/// Of two runs the first is drawn broad, so that the second cannot hide it.
[[nodiscard]] std::string chart_as_html(const chart& plot);

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`, which is positive.
[[nodiscard]] double round_step(double least);

}  // namespace greenroom
