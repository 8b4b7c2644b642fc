#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include <mutex>
#include "node/auth/requester.hpp"
#include "node/codec/request_error.hpp"

namespace greenroom {

/// Requests a second at one node. Zero is no limit.
struct request_limits {
  double per_player = 20;
  double per_address = 1000;
  std::vector<ip_network> trusted_proxies;  ///< Whose `X-Forwarded-For` is believed.
  std::function<std::chrono::steady_clock::time_point()> clock = std::chrono::steady_clock::now;
};

/// Holds players, game servers and strangers to their rates, across all threads. A caller may run
/// `limits::burst` ahead of its rate, and one request may take it further, into debt.
class throttle {
public:
  /// In each of two generations. A caller who is not heard for a whole generation starts afresh.
  static constexpr std::size_t most_callers = 100'000;

  explicit throttle(request_limits rates) : rates_{std::move(rates)} {}

  /// Empty if there is room for one more request. Otherwise the error, which names the limit.
  [[nodiscard]] std::optional<request_error> refusal_for(const requester& who);

  /// Counts requests, and one more for each KiB that came with them.
  void charge(const requester& who, std::size_t requests, std::size_t bytes);

  /// Both of those for one request. Throws the refusal, and then counts nothing.
  void admit(const requester& who, std::size_t bytes = 0);

  /// Throws `request_error` if the address has tried too many short share codes that were wrong.
  /// This one counts as wrong until it is forgiven, so neither asking all at once nor hanging up
  /// gains anything.
  void admit_share_code(const ip_address& address);
  void forgive_share_code(const ip_address& address);

  [[nodiscard]] const request_limits& rates() const { return rates_; }
  [[nodiscard]] std::size_t callers() const { return recent_.size() + older_.size(); }

private:
  struct allowance {
    std::size_t key = 0;
    double rate = 0;
    std::string_view whose;  ///< For the error, like `flag`.
    std::string_view flag;
  };

  [[nodiscard]] std::array<allowance, 2> allowances_of(const requester& who) const;
  [[nodiscard]] allowance share_codes_of(const ip_address& address) const;
  [[nodiscard]] double seconds_now() const;
  /// When all that a caller has asked for is paid off at its rate.
  [[nodiscard]] double& paid_off_at(const allowance& of, double now);
  [[nodiscard]] double wait_for(const allowance& of, double now);

  request_limits rates_;
  std::mutex mutex_;
  absl::flat_hash_map<std::size_t, double> recent_;
  absl::flat_hash_map<std::size_t, double> older_;
};

}  // namespace greenroom
