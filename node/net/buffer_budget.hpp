#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "node/net/asio.hpp"
#include "node/net/web_counts.hpp"

namespace greenroom {

class web_connection;

/// What all of a node's connections hold in their buffers, on whichever thread.
class buffer_budget {
public:
  buffer_budget(std::size_t most_bytes, web_counts& counts) : most_{most_bytes}, counts_{counts} {}

  /// Zero ends its account, as it must before the connection is destroyed. If all together then
  /// hold too much, this returns those that have held the most for the longest, to be evicted on
  /// their own threads. They count no more.
  [[nodiscard]] std::vector<std::shared_ptr<web_connection>> hold(web_connection& holder,
                                                                  std::size_t bytes);
  /// What it holds is moving, so it counts as held from now.
  void note_progress(web_connection& holder, steady_time now);

  [[nodiscard]] std::size_t most_bytes() const { return most_; }

private:
  struct account {
    std::size_t bytes = 0;
    steady_time since = std::chrono::steady_clock::now();
    bool is_evicted = false;
  };

  [[nodiscard]] std::vector<std::shared_ptr<web_connection>> choose_evictions();

  std::size_t most_;
  web_counts& counts_;
  std::mutex mutex_;
  absl::flat_hash_map<web_connection*, account> accounts_;
};

}  // namespace greenroom
