#pragma once

// The yardstick for a 1v1 matcher: what one that knew every future arrival could achieve, under the
// default window and timeout. It shares no code with the engine.

#include <vector>

namespace greenroom {

/// A matched player costs the match's rating gap, plus this for each second waited.
inline constexpr double cost_per_second = 2.5;
/// One whose ticket expires costs the widest gap and the whole wait.
inline constexpr double cost_of_expiry = 300 + cost_per_second * 300;

struct foreseen_arrival {
  double second = 0;
  double rating = 0;
};

/// The lowest mean cost of a player. The arrivals are in the order of time.
[[nodiscard]] double clairvoyant_cost(const std::vector<foreseen_arrival>& arrivals);

}  // namespace greenroom
