#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/views.hpp"
#include "node/auth/ip_address.hpp"

namespace greenroom {

struct connection_limits {
  std::size_t in_all = SIZE_MAX;
  std::size_t per_address = SIZE_MAX;  ///< See `subscriber_of`.
  /// Where backends and load balancers are. `per_address` does not apply there.
  std::vector<ip_network> own_networks;
};

/// Counts one port's connections against its limits, on any thread.
class connection_census {
public:
  explicit connection_census(connection_limits limits) : limits_{std::move(limits)} {}

  /// Counts a new connection, or else names the limit that it is beyond.
  [[nodiscard]] std::optional<error_view> enter(const ip_address& from);
  void leave(const ip_address& from);

  [[nodiscard]] bool is_own(const ip_address& address) const;

private:
  [[nodiscard]] error_view refuse(refusal why, std::string message);

  connection_limits limits_;
  std::mutex mutex_;
  std::size_t open_ = 0;
  std::size_t refused_ = 0;
  absl::flat_hash_map<ip_address, std::size_t> open_from_;
};

}  // namespace greenroom
