#include "examples/verifier.hpp"

#include <ctime>

#include <absl/strings/numbers.h>

namespace example {

bool verifier::is_genuine_call(const std::string& key_id, const std::string& timestamp,
                               const std::string& signature, const std::string& body) {
  constexpr std::time_t most_clock_gap = 300;
  const std::time_t now = std::time(nullptr);
  std::time_t sent = 0;
  return absl::SimpleAtoi(timestamp, &sent) && sent >= now - most_clock_gap &&
         sent <= now + most_clock_gap &&
         greenroom::client::is_signed(timestamp + '.' + body, signature, keys_with(key_id), key_id);
}

std::optional<greenroom::client::join_claims> verifier::claims_of(const std::string& join_token) {
  const auto keys = keys_with(greenroom::client::key_id_of(join_token));
  return greenroom::client::read_join_token(join_token, keys, std::chrono::system_clock::now())
      .value;
}

/// A key that is new to us may have come with a new secret, so the list is fetched again, though
/// not so often that made-up ids could flood the nodes.
greenroom::client::public_keys verifier::keys_with(const std::string& key_id) {
  const std::scoped_lock held{mutex_};
  if (!keys_.contains(key_id) && std::chrono::steady_clock::now() >= next_fetch_) {
    next_fetch_ = std::chrono::steady_clock::now() + std::chrono::seconds{1};
    keys_ = greenroom::client::read_public_keys(fetch_keys_().dump()).value_or(keys_);
  }
  return keys_;
}

}  // namespace example
