#include "tools/simulate/patience.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <random>
#include <string_view>
#include <utility>

namespace greenroom {
namespace {

class patience_curve {
public:
  void observe(const trace_row& row) {
    if (row.seen_for)
      seen_.emplace_back(row.cancel_after.value_or(*row.seen_for), !row.cancel_after);
  }

  void estimate() {
    std::ranges::sort(seen_);
    double staying = 1;
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      const auto [wait, stayed] = seen_[i];
      if (stayed) continue;
      staying *= 1 - 1 / static_cast<double>(seen_.size() - i);
      steps_.push_back({wait, staying});
    }
  }

  /// `lot` is from 0 to 1. Empty for one who outlasts all who were seen to give up.
  [[nodiscard]] std::optional<duration> beyond(duration borne, double lot) const {
    const auto later = std::ranges::upper_bound(steps_, borne, {}, &step::wait);
    const double level = lot * (later == steps_.begin() ? 1 : std::prev(later)->staying);
    const auto found = std::partition_point(later, steps_.end(),
                                            [&](const step& each) { return each.staying > level; });
    return found == steps_.end() ? std::nullopt : std::optional{found->wait};
  }

private:
  struct step {
    duration wait{};
    double staying = 0;  ///< The share of tickets that would wait for longer.
  };

  std::vector<std::pair<duration, bool>> seen_;  ///< A wait, and whether the ticket bore it.
  std::vector<step> steps_;
};

}  // namespace

std::vector<std::optional<duration>> patience_of(const trace& arrivals) {
  std::map<std::string_view, patience_curve> curves;
  for (const trace_row& row : arrivals.rows) {
    if (row.seen_for) curves[row.request.mode].observe(row);
  }
  for (auto& [mode, curve] : curves) curve.estimate();

  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): a simulation repeats itself.
  std::mt19937_64 lots;
  std::vector<std::optional<duration>> patience;
  patience.reserve(arrivals.rows.size());
  for (const trace_row& row : arrivals.rows) {
    if (row.cancel_after || !row.seen_for) {
      patience.push_back(row.cancel_after);
    } else {
      const double lot = std::uniform_real_distribution{}(lots);
      patience.push_back(curves.at(row.request.mode).beyond(*row.seen_for, lot));
    }
  }
  return patience;
}

}  // namespace greenroom
