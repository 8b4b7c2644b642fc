#include "node/journal/journal_thread.hpp"

#include <utility>

namespace greenroom {

journal_thread::journal_thread(std::unique_ptr<journal> connection)
    : connection_{std::move(connection)},
      thread_{[this](const std::stop_token& stopping) { run(stopping); }} {}

void journal_thread::post(job work) {
  {
    const std::lock_guard lock{mutex_};
    if (thread_.get_stop_token().stop_requested()) return;
    jobs_.push_back(std::move(work));
  }
  posted_.notify_one();
}

void journal_thread::stop() {
  thread_.request_stop();
  if (thread_.joinable()) thread_.join();
  // Destroyed outside the lock: a job may hold the last reference to an actor that posts as it
  // goes.
  std::deque<job> dropped;
  const std::lock_guard lock{mutex_};
  dropped.swap(jobs_);
}

void journal_thread::run(const std::stop_token& stopping) {
  for (;;) {
    std::unique_lock lock{mutex_};
    posted_.wait(lock, stopping, [&] { return !jobs_.empty(); });
    if (stopping.stop_requested()) return;
    const job work = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    if (const report result = work(*connection_)) result();
  }
}

}  // namespace greenroom
