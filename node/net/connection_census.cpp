#include "node/net/connection_census.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace greenroom {

std::optional<error_view> connection_census::enter(const ip_address& from) {
  const std::scoped_lock held{mutex_};
  if (open_ >= limits_.in_all) {
    return refuse(refusal::overloaded,
                  fmt::format("this port takes at most {} connections", limits_.in_all));
  }
  if (!is_own(from)) {
    std::size_t& open = open_from_[subscriber_of(from)];
    if (open >= limits_.per_address) {
      return refuse(
          refusal::rate_limited,
          fmt::format("an address may have at most {} connections (--connections-per-address)",
                      limits_.per_address));
    }
    ++open;
  }
  ++open_;
  return std::nullopt;
}

void connection_census::leave(const ip_address& from) {
  const std::scoped_lock held{mutex_};
  --open_;
  if (is_own(from)) return;
  const auto found = open_from_.find(subscriber_of(from));
  if (--found->second == 0) open_from_.erase(found);
}

bool connection_census::is_own(const ip_address& address) const {
  return std::ranges::any_of(limits_.own_networks,
                             [&](const ip_network& own) { return own.contains(address); });
}

error_view connection_census::refuse(refusal why, std::string message) {
  constexpr std::size_t seconds_to_spread_over = 5;
  const std::chrono::seconds wait{1 + refused_++ % seconds_to_spread_over};
  return {.why = why, .message = std::move(message), .retry_after = wait};
}

}  // namespace greenroom
