#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "messages/views.hpp"
#include "node/auth/keyring.hpp"

namespace greenroom {

/// Makes the tokens with which players prove their seats to a game server. Every ticket of a match
/// shows the whole match, so a token is signed once, on whichever thread, and then remembered.
class join_tokens {
public:
  /// Expiries fall on multiples of this, so for that long every node gives the same token.
  static constexpr std::chrono::seconds step = 5min;
  static constexpr std::chrono::seconds least_life = 10min;

  join_tokens(const keyring* keys, std::function<wall_time()> clock)
      : keys_{keys}, clock_{std::move(clock)} {}

  [[nodiscard]] std::string token_for(const match_view& match, std::string_view player,
                                      std::string_view team, std::string_view role);
  /// Of the tokens that are made now, in Unix time.
  [[nodiscard]] std::chrono::seconds expiry() const;

private:
  static constexpr std::size_t most_in_a_generation = 16384;

  struct token {
    std::once_flag signing;
    std::string text;
  };
  using by_claims = absl::flat_hash_map<std::string, std::shared_ptr<token>>;

  [[nodiscard]] std::shared_ptr<token> place_for(const std::string& claims);

  const keyring* keys_;
  std::function<wall_time()> clock_;
  std::mutex mutex_;
  by_claims recent_;
  by_claims older_;
};

}  // namespace greenroom
