#pragma once

#include <algorithm>
#include <deque>

#include "messages/batch.hpp"

namespace greenroom {

/// The states that a copy of the ledger has lately been in, to compare with the batches'
/// checkpoints.
class recent_marks {
public:
  void add(const ledger_mark& reached) {
    constexpr std::size_t most_kept = 4096;
    marks_.push_back(reached);
    if (marks_.size() > most_kept) marks_.pop_front();
  }

  /// True too for a position that is not among them.
  [[nodiscard]] bool agree_with(const ledger_mark& checkpoint) const {
    const auto ours =
        std::ranges::lower_bound(marks_, checkpoint.position, {}, &ledger_mark::position);
    return ours == marks_.end() || ours->position != checkpoint.position || *ours == checkpoint;
  }

private:
  std::deque<ledger_mark> marks_;
};

}  // namespace greenroom
