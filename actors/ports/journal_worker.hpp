#pragma once

#include <functional>

#include "actors/ports/journal.hpp"

namespace greenroom {

/// Keeps a journal's blocking calls off the actors' threads.
class journal_worker {
public:
  /// Sends a job's result to the actor that wants it.
  using report = std::function<void()>;
  /// Uses the journal. Does not throw.
  using job = std::function<report(journal&)>;

  virtual ~journal_worker() = default;

  /// Runs jobs one at a time, in order, each followed by its report. Any thread may call this.
  virtual void post(job work) = 0;
};

}  // namespace greenroom
