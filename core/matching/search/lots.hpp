#pragma once

#include <cstdint>

#include <xxhash.h>

namespace greenroom {

/// A number that is always the same for these two, and follows nothing about either. Sorting by it
/// draws an order by lot, which a replay of the same arrivals draws again.
[[nodiscard]] inline std::uint64_t lot_of(std::uint64_t entry, std::uint64_t draw) {
  return XXH3_64bits_withSeed(&entry, sizeof entry, draw);
}

}  // namespace greenroom
