#pragma once

#include <chrono>
#include <thread>

#include "messages/time.hpp"

namespace greenroom {

/// Asks until the answer is yes, or `patience` runs out.
template <class Condition>
[[nodiscard]] bool eventually(Condition holds, duration patience = 60s, duration poll = 10ms) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(poll);
  }
  return true;
}

}  // namespace greenroom
