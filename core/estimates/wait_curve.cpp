#include "core/estimates/wait_curve.hpp"

#include <algorithm>
#include <numbers>

namespace greenroom {

wait_curve::wait_curve(std::span<const seen_wait> waits) {
  std::vector<duration> starts;
  starts.reserve(waits.size());
  for (const seen_wait& wait : waits) starts.push_back(wait.from);
  std::ranges::sort(starts);
  std::vector<seen_wait> by_end{waits.begin(), waits.end()};
  std::ranges::sort(by_end, {}, [](const seen_wait& wait) {
    return std::pair{wait.until, !wait.was_matched};
  });

  double hazard = 0;
  for (std::ptrdiff_t ended = 0; const seen_wait& wait : by_end) {
    const std::ptrdiff_t waiting =
        std::ranges::upper_bound(starts, wait.until) - starts.begin() - ended++;
    if (wait.was_matched)
      steps_.push_back({wait.until, hazard += 1 / static_cast<double>(waiting)});
  }
}

std::optional<duration> wait_curve::median_after(duration waited) const {
  const auto next = std::ranges::lower_bound(steps_, waited, {}, &step::at);
  if (steps_.end() - next < least_matches) return std::nullopt;
  const double so_far = next == steps_.begin() ? 0 : std::prev(next)->hazard;
  const auto half =
      std::ranges::lower_bound(next, steps_.end(), so_far + std::numbers::ln2, {}, &step::hazard);
  return half == steps_.end() ? std::nullopt : std::optional{half->at - waited};
}

}  // namespace greenroom
