#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <stdexcept>

namespace greenroom {

/// Carries what another thread saw to the test's own.
template <class Item>
class mailbox {
public:
  void put(Item item) {
    const std::scoped_lock lock{mutex_};
    items_.push_back(std::move(item));
    arrived_.notify_all();
  }

  /// The oldest. Throws if none comes within a minute.
  Item take() {
    std::unique_lock lock{mutex_};
    if (!arrived_.wait_for(lock, std::chrono::minutes{1}, [this] { return !items_.empty(); })) {
      throw std::runtime_error{"nothing arrived"};
    }
    Item item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  [[nodiscard]] std::size_t size() const {
    const std::scoped_lock lock{mutex_};
    return items_.size();
  }

private:
  mutable std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Item> items_;
};

}  // namespace greenroom
