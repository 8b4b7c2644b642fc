#pragma once

#include <algorithm>

#include "actors/local_time.hpp"
#include "messages/time.hpp"

namespace greenroom {

/// Whether one queue's allocator is worth asking. While it is not, one match is let through after
/// each pause to find out, and the pauses double.
class back_off {
public:
  static constexpr duration first_pause = 250ms;
  static constexpr duration longest_pause = 5s;

  /// An allocator that fails now and then is not backed off from.
  static constexpr int failures_borne = 2;

  [[nodiscard]] bool is_on() const { return pause_ > duration::zero(); }
  [[nodiscard]] local_time next_probe() const { return next_probe_; }
  [[nodiscard]] bool admits(local_time now) const { return !is_on() || now >= next_probe_; }

  void admitted(local_time now) {
    if (!is_on()) return;
    pause_ = std::min(2 * pause_, longest_pause);
    next_probe_ = now + pause_;
  }

  /// The match that was let through was never claimed, so the next may go in its place.
  void probe_was_stale(local_time now) { next_probe_ = now; }

  void succeeded() { *this = {}; }

  void failed(bool for_want_of_servers, local_time now) {
    if (is_on() || (++failures_ <= failures_borne && !for_want_of_servers)) return;
    pause_ = first_pause;
    next_probe_ = now + pause_;
  }

private:
  int failures_ = 0;
  duration pause_{};
  local_time next_probe_{};
};

}  // namespace greenroom
