#pragma once

#include <chrono>
#include <functional>

#include <mutex>
#include <optional>
#include <string>

#include <greenroom/signatures.hpp>
#include <nlohmann/json.hpp>

namespace example {

/// Checks what Greenroom has signed, with nothing but its public keys. Any thread may use it.
class verifier {
public:
  /// `fetch_keys` returns the reply to GET /v1/keys, or null.
  explicit verifier(std::function<nlohmann::json()> fetch_keys)
      : fetch_keys_{std::move(fetch_keys)} {}

  /// Whether Greenroom made this call to the webhook, and lately. It takes the three Greenroom-
  /// headers and the body as they came.
  [[nodiscard]] bool is_genuine_call(const std::string& key_id, const std::string& timestamp,
                                     const std::string& signature, const std::string& body);

  /// The claims of a join token that is genuine and has not expired.
  [[nodiscard]] std::optional<greenroom::client::join_claims> claims_of(
      const std::string& join_token);

private:
  [[nodiscard]] greenroom::client::public_keys keys_with(const std::string& key_id);

  std::function<nlohmann::json()> fetch_keys_;
  std::mutex mutex_;
  greenroom::client::public_keys keys_;
  std::chrono::steady_clock::time_point next_fetch_;
};

}  // namespace example
