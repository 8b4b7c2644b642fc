#pragma once

#include <cstdint>

#include "messages/fields.hpp"

namespace greenroom {

/// How much of its store a journal takes up, in bytes.
struct journal_space {
  std::uint64_t used = 0;
  std::uint64_t limit = 0;  ///< At which the store would refuse writes. Zero if it is not known.

  bool operator==(const journal_space&) const = default;
  GREENROOM_FIELDS(used, limit)
};

}  // namespace greenroom
