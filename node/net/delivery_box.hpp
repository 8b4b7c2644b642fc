#pragma once

#include <mutex>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "actors/ports/clients.hpp"

namespace greenroom {

/// The mailbox from the gateway to one of the web server's threads. Replies are bounded by the
/// calls that the same thread made, but pushes come at the whole cluster's pace. So once it is
/// full, a push is discarded and its client dismissed, to follow again.
class delivery_box {
public:
  static constexpr std::size_t room = std::size_t{1} << 18;

  /// True if the box was empty, and so its reader has to be woken.
  [[nodiscard]] bool put(std::vector<delivery> deliveries);
  [[nodiscard]] std::vector<delivery> take();

private:
  std::mutex lock_;
  std::vector<delivery> waiting_;
  absl::flat_hash_set<client_id> dismissed_;
};

}  // namespace greenroom
