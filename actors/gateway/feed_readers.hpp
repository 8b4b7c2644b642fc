#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "actors/gateway/subscriptions.hpp"

namespace greenroom {

/// The long polls that have read the event feed to its end.
class feed_readers {
public:
  struct reader {
    caller from;
    api::read_events asked;
    local_time until{};
  };

  void hold(const reader& waiting) {
    due_ = waiting.asked.after->after < last_ ? local_time{} : std::min(due_, waiting.until);
    readers_.push_back(waiting);
  }

  void feed_has_reached(event_id last) {
    last_ = last;
    if (!readers_.empty()) due_ = {};
  }

  /// Removes and returns those who have more to read, or whose time is up.
  [[nodiscard]] std::vector<reader> take_due(local_time now) {
    std::vector<reader> due;
    if (now < due_) return due;
    for (const reader& one : take_all()) {
      if (one.asked.after->after < last_ || one.until <= now) {
        due.push_back(one);
      } else {
        hold(one);
      }
    }
    return due;
  }

  [[nodiscard]] std::vector<reader> take_all() {
    due_ = not_due;
    return std::exchange(readers_, {});
  }

  void remove(client_id client) {
    std::erase_if(readers_, [&](const reader& one) { return one.from.client == client; });
  }

  [[nodiscard]] local_time next_due() const { return due_; }
  [[nodiscard]] std::size_t size() const { return readers_.size(); }

private:
  std::vector<reader> readers_;
  event_id last_{};
  local_time due_ = not_due;
};

}  // namespace greenroom
