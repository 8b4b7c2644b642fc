#pragma once

#include <cstdint>

#include "tests/promises/checkers.hpp"

namespace greenroom {

struct run_report {
  breaches broken;  ///< Empty if every promise was kept, and no node stopped by itself.
  std::size_t faults = 0;
  std::size_t tickets = 0;  ///< Those that were acknowledged.
  std::size_t matched = 0;
  std::uint64_t fingerprint = 0;  ///< Of all that the clients saw, and when.
};

/// Runs a cluster through random tickets and random faults. Then the faults stop, the cluster has
/// to finish all its work, and the checkers read what the clients saw. A seed replays exactly.
[[nodiscard]] run_report run_seed(std::uint64_t seed);

}  // namespace greenroom
