#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "actors/ports/store_worker.hpp"

namespace greenroom {

/// A connection to a store, and the one thread that uses it.
template <class Store>
class store_thread final : public store_worker<Store> {
public:
  using job = typename store_worker<Store>::job;

  explicit store_thread(std::unique_ptr<Store> connection)
      : connection_{std::move(connection)},
        thread_{[this](const std::stop_token& stopping) { run(stopping); }} {}

  void post(job work) override {
    {
      const std::lock_guard lock{mutex_};
      if (thread_.get_stop_token().stop_requested()) return;
      jobs_.push_back(std::move(work));
    }
    posted_.notify_one();
  }

  /// Waits for the job that is running, and drops the rest and any that come later. Call it before
  /// the actors that jobs report to are destroyed. The destructor does the same.
  void stop() {
    thread_.request_stop();
    if (thread_.joinable()) thread_.join();
    // Destroyed outside the lock: a job may hold the last reference to an actor that posts as it
    // goes.
    std::deque<job> dropped;
    const std::lock_guard lock{mutex_};
    dropped.swap(jobs_);
  }

private:
  void run(const std::stop_token& stopping) {
    for (;;) {
      std::unique_lock lock{mutex_};
      posted_.wait(lock, stopping, [&] { return !jobs_.empty(); });
      if (stopping.stop_requested()) return;
      const job work = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      if (const auto result = work(*connection_)) result();
    }
  }

  std::unique_ptr<Store> connection_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<job> jobs_;
  std::jthread thread_;
};

using journal_thread = store_thread<journal>;

}  // namespace greenroom
