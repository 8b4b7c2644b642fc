#pragma once

#include <thread>

#include "actors/ports/journal.hpp"

namespace greenroom {

/// Repeats work on a journal through an election, or a trim that overtakes it. Throws the last
/// `journal_error` if it keeps failing.
template <class Work>
auto retrying(Work work) {
  constexpr int most_tries = 10;
  for (int tries = 1;; ++tries) {
    try {
      return work();
    } catch (const journal_error&) {
      if (tries == most_tries) throw;
      std::this_thread::sleep_for(300ms);
    }
  }
}

}  // namespace greenroom
