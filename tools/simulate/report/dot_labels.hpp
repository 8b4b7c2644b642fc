#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace greenroom {

/// In a picture's units, with y downwards.
struct plot_box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  [[nodiscard]] bool overlaps(const plot_box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
  [[nodiscard]] double distance_to(double x, double y) const;
};

struct labelled_dot {
  double x = 0;
  double y = 0;
  double label_width = 0;
  double label_height = 0;
};

struct label_place {
  plot_box box;
  int side = 0;  ///< -1 to the left of its dot, 1 to the right, and 0 straight above or below.
  bool needs_leader = false;  ///< It is far from its dot, or nearly as close to another.
};

using label_places = std::vector<std::optional<label_place>>;

/// A place within `frame` for each dot's label, clear of all dots and of the other labels. One
/// that finds no room gets none.
[[nodiscard]] label_places place_labels(std::span<const labelled_dot> dots, const plot_box& frame);
[[nodiscard]] std::ptrdiff_t unplaced_in(const label_places& places);

}  // namespace greenroom
