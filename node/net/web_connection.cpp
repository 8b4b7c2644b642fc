#include "node/net/web_connection.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace greenroom {

void web_connection::enter() {
  context_.connections.insert(shared_from_this());
  context_.counts.connections = context_.connections.size();
}

void web_connection::leave() {
  if (std::exchange(has_left_, true)) return;
  if (place_.census != nullptr) place_.census->leave(place_.from.address);
  context_.counts.buffered_bytes -= std::exchange(held_, 0);
  context_.counts.connections = context_.connections.size() - 1;
  context_.connections.erase(shared_from_this());
}

void web_connection::hold(std::size_t bytes) {
  const std::size_t counted = bytes > own_bytes ? bytes : 0;
  if (counted == held_ || has_left_) return;
  if (held_ == 0) held_since_ = std::chrono::steady_clock::now();
  const std::size_t in_all = context_.counts.buffered_bytes += counted - held_;
  held_ = counted;
  if (in_all > context_.most_buffered) evict_holders(context_);
}

void web_connection::evict_holders(web_context& context) {
  const steady_time now = std::chrono::steady_clock::now();
  std::vector<std::pair<double, std::shared_ptr<web_connection>>> holders;
  for (const auto& each : context.connections) {
    if (each->held_ == 0) continue;
    const double seconds = std::chrono::duration<double>{now - each->held_since_ + 1ms}.count();
    holders.emplace_back(seconds * static_cast<double>(each->held_), each);
  }
  std::ranges::sort(holders, std::greater{});

  const error_view why{
      refusal::overloaded,
      fmt::format("this node buffers at most {} bytes for all its connections (--max-buffered)",
                  context.most_buffered)};
  // Well below the limit, so that the next byte does not cost another search.
  const std::size_t goal = context.most_buffered - context.most_buffered / 8;
  for (const auto& [cost, holder] : holders) {
    if (context.counts.buffered_bytes <= goal) return;
    ++context.counts.evicted;
    holder->evict(why);
  }
}

}  // namespace greenroom
