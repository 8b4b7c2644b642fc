#pragma once

#include <string>
#include <string_view>

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "core/invariant.hpp"

namespace greenroom {

/// HMAC-SHA-256, as raw bytes.
[[nodiscard]] inline std::string sign(const std::string& secret, std::string_view message) {
  std::string signature(SHA256_DIGEST_LENGTH, '\0');
  const auto* made = HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
                          reinterpret_cast<const unsigned char*>(message.data()), message.size(),
                          reinterpret_cast<unsigned char*>(signature.data()), nullptr);
  invariant(made != nullptr, "OpenSSL can sign");
  return signature;
}

/// How JWTs and JWKs spell bytes.
[[nodiscard]] inline std::string to_base64url(std::string_view bytes) {
  return absl::WebSafeBase64Escape({bytes.data(), bytes.size()});
}

/// Takes the same time however much of a guess is right.
[[nodiscard]] inline bool same_signature(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

}  // namespace greenroom
