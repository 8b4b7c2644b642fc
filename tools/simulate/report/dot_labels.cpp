#include "tools/simulate/report/dot_labels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace greenroom {
namespace {

constexpr int most_attempts = 8;
constexpr double dot_radius = 2;
constexpr double beside_dot = 7;
constexpr double clearly_further = 12;
constexpr double leader_step = 2;
constexpr std::array<double, 8> leader_lengths{16, 24, 34, 46, 60, 74, 88, 104};
/// Anticlockwise from the right, the most natural first.
constexpr std::array<double, 16> label_degrees{45, 0,  90,  180, 270, 315, 135, 225,
                                               20, 70, 110, 160, 200, 250, 290, 340};
constexpr std::array<double, 2> upright_degrees{90, 270};

label_place label_towards(const labelled_dot& dot, double degrees, double reach) {
  const double across = std::cos(degrees * std::numbers::pi / 180);
  const double down = -std::sin(degrees * std::numbers::pi / 180);
  const auto sign = [](double part) { return std::abs(part) < 0.1 ? 0 : (part > 0 ? 1 : -1); };
  const double left = dot.x + across * reach + (sign(across) - 1) * dot.label_width / 2;
  const double top = dot.y + down * reach + (sign(down) - 1) * dot.label_height / 2;
  return {{left, top, left + dot.label_width, top + dot.label_height},
          sign(across),
          reach > beside_dot};
}

class label_layout {
public:
  label_layout(std::span<const labelled_dot> dots, const plot_box& frame)
      : dots_{dots}, frame_{frame} {}

  /// Labels that are stacked upright leave more room for those of a row of dots.
  std::optional<label_place> place(const labelled_dot& dot, bool prefers_upright) {
    std::optional<label_place> found;
    if (prefers_upright) found = nearest_place(dot, upright_degrees);
    if (!found) found = nearest_place(dot, label_degrees);
    if (!found) return found;
    taken_.push_back(found->box);
    if (found->needs_leader) {
      const std::vector<plot_box> leader = leader_of(dot, found->box);
      taken_.insert(taken_.end(), leader.begin(), leader.end());
    }
    return found;
  }

private:
  /// Small boxes along the line from a dot to its label.
  static std::vector<plot_box> leader_of(const labelled_dot& dot, const plot_box& box) {
    const double to_x = std::clamp(dot.x, box.left, box.right);
    const double to_y = std::clamp(dot.y, box.top, box.bottom);
    const double length = box.distance_to(dot.x, dot.y);
    std::vector<plot_box> boxes;
    for (int step = 2; step * leader_step < length; ++step) {
      const double share = step * leader_step / length;
      const double x = std::lerp(dot.x, to_x, share);
      const double y = std::lerp(dot.y, to_y, share);
      boxes.push_back({x - 1, y - 1, x + 1, y + 1});
    }
    return boxes;
  }

  [[nodiscard]] bool is_free(const plot_box& box) const {
    return std::ranges::none_of(taken_, [&](const plot_box& other) { return other.overlaps(box); });
  }

  [[nodiscard]] std::optional<label_place> nearest_place(const labelled_dot& dot,
                                                         std::span<const double> directions) const {
    std::optional<label_place> found = place_at(dot, directions, beside_dot, clearly_further);
    for (const double reach : leader_lengths) {
      if (!found) found = place_at(dot, directions, reach, beside_dot);
    }
    return found;
  }

  [[nodiscard]] std::optional<label_place> place_at(const labelled_dot& dot,
                                                    std::span<const double> directions,
                                                    double reach, double from_others) const {
    for (const double degrees : directions) {
      const label_place tried = label_towards(dot, degrees, reach);
      const plot_box& box = tried.box;
      const bool is_inside = box.left >= frame_.left && box.right <= frame_.right &&
                             box.top >= frame_.top && box.bottom <= frame_.bottom;
      const auto is_too_near = [&](const labelled_dot& other) {
        return &other != &dot && box.distance_to(other.x, other.y) < from_others;
      };
      const auto is_clear = [&](const plot_box& part) {
        return is_free(part) && std::ranges::none_of(dots_, [&](const labelled_dot& other) {
                 return &other != &dot && part.distance_to(other.x, other.y) < dot_radius;
               });
      };
      if (is_inside && is_free(box) && std::ranges::none_of(dots_, is_too_near) &&
          std::ranges::all_of(leader_of(dot, box), is_clear)) {
        return tried;
      }
    }
    return std::nullopt;
  }

  std::span<const labelled_dot> dots_;
  plot_box frame_;
  std::vector<plot_box> taken_;
};

}  // namespace

double plot_box::distance_to(double x, double y) const {
  return std::hypot(x - std::clamp(x, left, right), y - std::clamp(y, top, bottom));
}

label_places place_labels(std::span<const labelled_dot> dots, const plot_box& frame) {
  std::vector<std::size_t> order(dots.size());
  std::iota(order.begin(), order.end(), 0);
  label_places best(dots.size());
  for (int attempt = 0; attempt < most_attempts && unplaced_in(best) > 0; ++attempt) {
    label_layout layout{dots, frame};
    label_places places(dots.size());
    for (const std::size_t i : order)
      places[i] = layout.place(dots[i], attempt >= most_attempts / 2);
    // Those that were crowded out choose first the next time.
    std::ranges::stable_partition(order, [&](std::size_t i) { return !places[i]; });
    if (unplaced_in(places) < unplaced_in(best)) best = std::move(places);
  }
  return best;
}

std::ptrdiff_t unplaced_in(const label_places& places) {
  return std::ranges::count_if(places, [](const auto& place) { return !place; });
}

}  // namespace greenroom
