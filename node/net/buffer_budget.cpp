#include "node/net/buffer_budget.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "node/net/web_connection.hpp"

namespace greenroom {

std::vector<std::shared_ptr<web_connection>> buffer_budget::hold(web_connection& holder,
                                                                 std::size_t bytes) {
  const std::scoped_lock held{mutex_};
  account& own = accounts_[&holder];
  if (!own.is_evicted) counts_.buffered_bytes += bytes - std::exchange(own.bytes, bytes);
  if (bytes == 0) accounts_.erase(&holder);
  if (counts_.buffered_bytes <= most_) return {};
  return choose_evictions();
}

void buffer_budget::note_progress(web_connection& holder, steady_time now) {
  const std::scoped_lock held{mutex_};
  if (const auto own = accounts_.find(&holder); own != accounts_.end()) own->second.since = now;
}

std::vector<std::shared_ptr<web_connection>> buffer_budget::choose_evictions() {
  const steady_time now = std::chrono::steady_clock::now();
  std::vector<std::pair<double, web_connection*>> by_cost;
  for (const auto& [holder, own] : accounts_) {
    if (own.is_evicted) continue;
    const double seconds = std::chrono::duration<double>{now - own.since + 1ms}.count();
    by_cost.emplace_back(seconds * static_cast<double>(own.bytes), holder);
  }
  std::ranges::sort(by_cost, std::greater{});

  // Well below the limit, so that the next byte does not cost another search.
  const std::size_t goal = most_ - most_ / 8;
  std::vector<std::shared_ptr<web_connection>> chosen;
  for (const auto& [cost, holder] : by_cost) {
    if (counts_.buffered_bytes <= goal) break;
    account& own = accounts_.at(holder);
    own.is_evicted = true;
    ++counts_.evicted;
    counts_.buffered_bytes -= own.bytes;
    chosen.push_back(holder->shared_from_this());
  }
  return chosen;
}

}  // namespace greenroom
