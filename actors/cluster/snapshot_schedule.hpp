#pragma once

#include <cstdint>

#include "actors/node_setup.hpp"
#include "messages/batch.hpp"

namespace greenroom {

/// Says when the next snapshot is due, by the `snapshot_policy`.
class snapshot_schedule {
public:
  explicit snapshot_schedule(snapshot_policy policy) : policy_{policy} {}

  void count(const batch& applied) {
    ++batches_;
    for (const submission& sent : applied.submissions) bytes_ += sent.commands.size();
  }

  [[nodiscard]] bool is_due() const {
    // Even an empty batch is a row to keep and to replay.
    constexpr std::uint64_t weight_of_a_batch = 1024;
    return !saving_ && (batches_ >= policy_.batches || bytes_ >= policy_.bytes) &&
           bytes_ + batches_ * weight_of_a_batch >= last_size_;
  }

  void begin() {
    saving_ = true;
    batches_ = 0;
    bytes_ = 0;
  }

  void finish(std::size_t size) {
    saving_ = false;
    last_size_ = size;
  }

private:
  snapshot_policy policy_;
  std::uint64_t batches_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t last_size_ = 0;
  bool saving_ = false;
};

}  // namespace greenroom
