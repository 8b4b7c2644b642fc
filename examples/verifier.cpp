#include "examples/verifier.hpp"

#include <ctime>
#include <memory>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <openssl/evp.h>

namespace example {
namespace {

constexpr std::time_t most_clock_gap = 300;

std::string from_base64url(const std::string& text) {
  std::string bytes;
  return absl::WebSafeBase64Unescape(text, &bytes) ? bytes : "";
}

const unsigned char* as_bytes(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

bool verifier::is_genuine_call(const std::string& key_id, const std::string& timestamp,
                               const std::string& signature, const std::string& body) {
  const std::time_t now = std::time(nullptr);
  std::time_t sent = 0;
  return absl::SimpleAtoi(timestamp, &sent) && sent >= now - most_clock_gap &&
         sent <= now + most_clock_gap && is_signed(key_id, timestamp + '.' + body, signature);
}

std::optional<nlohmann::json> verifier::claims_of(const std::string& join_token) {
  const std::vector<std::string> parts = absl::StrSplit(join_token, '.');
  if (parts.size() != 3) return std::nullopt;
  // The header picks the key and nothing else: the algorithm is Ed25519, whatever it says.
  auto header = nlohmann::json::parse(from_base64url(parts[0]), nullptr, false);
  if (!header.is_object() || !header["kid"].is_string() ||
      !is_signed(header["kid"], parts[0] + '.' + parts[1], parts[2])) {
    return std::nullopt;
  }
  auto claims = nlohmann::json::parse(from_base64url(parts[1]));
  if (claims.at("exp") <= std::time(nullptr)) return std::nullopt;
  return claims;
}

bool verifier::is_signed(const std::string& key_id, const std::string& text,
                         const std::string& signature) {
  const std::string raw_key = public_key(key_id);
  const std::string raw_signature = from_base64url(signature);
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, as_bytes(raw_key), raw_key.size()),
      EVP_PKEY_free};
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> check{EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free};
  return key && EVP_DigestVerifyInit(check.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
         EVP_DigestVerify(check.get(), as_bytes(raw_signature), raw_signature.size(),
                          as_bytes(text), text.size()) == 1;
}

/// A key that is new to us may have come with a new secret, so the list is fetched again, though
/// not so often that made-up ids could flood the nodes.
std::string verifier::public_key(const std::string& key_id) {
  const std::scoped_lock held{mutex_};
  if (!keys_.contains(key_id) && std::chrono::steady_clock::now() >= next_fetch_) {
    next_fetch_ = std::chrono::steady_clock::now() + std::chrono::seconds{1};
    if (const nlohmann::json list = fetch_keys_(); list.contains("keys")) {
      keys_.clear();
      for (const auto& key : list.at("keys")) keys_[key.at("kid")] = from_base64url(key.at("x"));
    }
  }
  const auto found = keys_.find(key_id);
  return found == keys_.end() ? "" : found->second;
}

}  // namespace example
