#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <openssl/evp.h>
#include <nlohmann/json.hpp>

namespace greenroom {

/// Checks a join token as a game server would, with the body of /v1/keys alone. Returns its claims,
/// or null if no key there signed it.
inline nlohmann::json claims_of_join_token(const std::string& token, const nlohmann::json& jwks) {
  const auto decoded = [](const std::string& text) {
    std::string bytes;
    return absl::WebSafeBase64Unescape(text, &bytes) ? bytes : "";
  };
  const auto raw = [](const std::string& bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
  };
  const std::vector<std::string> parts = absl::StrSplit(token, '.');
  const auto header = nlohmann::json::parse(decoded(parts.at(0)));
  const std::string signature = decoded(parts.at(2));

  const bool is_signed = std::ranges::any_of(jwks.at("keys"), [&](const nlohmann::json& jwk) {
    if (jwk.at("kid") != header.at("kid") || header.at("alg") != "EdDSA") return false;
    const std::string point = decoded(jwk.at("x"));
    const std::shared_ptr<EVP_PKEY> key{
        EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, raw(point), point.size()),
        EVP_PKEY_free};
    const std::shared_ptr<EVP_MD_CTX> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
    return EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
           EVP_DigestVerify(context.get(), raw(signature), signature.size(), raw(token),
                            token.rfind('.')) == 1;
  });
  return is_signed ? nlohmann::json::parse(decoded(parts.at(1))) : nlohmann::json{};
}

}  // namespace greenroom
