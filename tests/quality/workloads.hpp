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

inline constexpr duration swing_period = 20min;

/// Poisson arrivals, each of new players.
struct workload {
  double per_second = 1;  ///< On average.
  rating_shape ratings = rating_shape::broad;
  bool swings = false;  ///< The rate rises and falls by 80%, in each `swing_period`.
};

[[nodiscard]] trace duel_trace(const workload& load, std::size_t tickets, std::uint64_t seed);

/// For teams of a tank, three damage and a support. A third of the players are in parties.
[[nodiscard]] trace roles_trace(const workload& load, std::size_t tickets, std::uint64_t seed);

/// Tickets for two teams of five, rated 1500 with a deviation of 250.
struct team_workload {
  double per_second = 5;
  bool has_parties = false;     ///< Of one to five players, as 70, 15, 7, 3 and 5%.
  bool friends_differ = false;  ///< Otherwise they are rated within about 100 of each other.
  double damage_share = 0;      ///< Each player has one role. The rest are tanks and supports.
  double outlier_share = 0;     ///< Of tickets, which are 700 to 1,100 from the mean.
  double tank_share = 0.5;      ///< Of those who do not want damage.
  bool swings = false;          ///< As in a `workload`.
};

[[nodiscard]] trace team_trace(const team_workload& load, std::size_t tickets, std::uint64_t seed);

}  // namespace greenroom
