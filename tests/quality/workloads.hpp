#pragma once

#include <cstddef>
#include <cstdint>

#include "tools/simulate/trace.hpp"

namespace greenroom {

enum class rating_shape : std::uint8_t {
  broad,  ///< Normal, with the mean and deviation of lichess's players: 1630 and 390.
  narrow,
  two_humps,
};

/// Poisson arrivals, each of new players.
struct workload {
  double per_second = 1;  ///< On average.
  rating_shape ratings = rating_shape::broad;
  bool swings = false;  ///< The rate rises and falls by 80%, every 20 minutes.
};

[[nodiscard]] trace duel_trace(const workload& load, std::size_t tickets, std::uint64_t seed);

/// For teams of a tank, three damage and a support. A third of the players are in parties.
[[nodiscard]] trace roles_trace(const workload& load, std::size_t tickets, std::uint64_t seed);

}  // namespace greenroom
