#pragma once

#include <cstdint>

#include "messages/codec.hpp"

namespace greenroom {

/// The keys that only a mode of `kind = "hall"` has.
struct hall_rules {
  std::uint16_t size = 5;
  duration idol_patience = 2s;  ///< How long a player holds out for the first idol.
  duration min_stay{};          ///< In a public hall.

  bool operator==(const hall_rules&) const = default;
  MSGPACK_DEFINE(size, idol_patience, min_stay)
};

}  // namespace greenroom
