#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "actors/ports/journal_worker.hpp"

namespace greenroom {

/// A journal's connection, and the one thread that uses it.
class journal_thread final : public journal_worker {
public:
  explicit journal_thread(std::unique_ptr<journal> connection);

  void post(job work) override;

  /// Waits for the job that is running, and drops the rest and any that come later. Call it before
  /// the actors that jobs report to are destroyed. The destructor does the same.
  void stop();

private:
  void run(const std::stop_token& stopping);

  std::unique_ptr<journal> connection_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<job> jobs_;
  std::jthread thread_;
};

}  // namespace greenroom
