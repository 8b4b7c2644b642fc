#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "messages/views.hpp"
#include "node/auth/keyring.hpp"

namespace greenroom {

/// Makes the tokens with which players prove their seats to a game server, on one thread. Every
/// ticket of a match shows the whole match, so a token is signed once and then remembered.
class join_tokens {
public:
  /// Expiries fall on multiples of this, so for that long every node gives the same token.
  static constexpr std::chrono::seconds step = 5min;
  static constexpr std::chrono::seconds least_life = 10min;

  join_tokens(const keyring* keys, std::function<wall_time()> clock)
      : keys_{keys}, clock_{std::move(clock)} {}

  /// Valid until the next call.
  [[nodiscard]] const std::string& token_for(const match_view& match, std::string_view player,
                                             std::string_view team, std::string_view role);

private:
  static constexpr std::size_t most_remembered = 16384;

  const keyring* keys_;
  std::function<wall_time()> clock_;
  std::string claims_;                                    ///< As msgpack.
  absl::flat_hash_map<std::string, std::string> signed_;  ///< By their claims.
};

}  // namespace greenroom
