#pragma once

#include <functional>

#include "actors/ports/journal.hpp"

namespace greenroom {

/// Keeps a store's blocking calls off the actors' threads.
template <class Store>
class store_worker {
public:
  /// Sends a job's result to the actor that wants it.
  using report = std::function<void()>;
  /// Uses the store. Does not throw.
  using job = std::function<report(Store&)>;

  virtual ~store_worker() = default;

  /// Runs jobs one at a time, in order, each followed by its report. Any thread may call this.
  virtual void post(job work) = 0;
};

class history_store;

using journal_worker = store_worker<journal>;
using history_worker = store_worker<history_store>;

}  // namespace greenroom
