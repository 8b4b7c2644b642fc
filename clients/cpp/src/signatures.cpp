#include <greenroom/signatures.hpp>

#include <algorithm>
#include <memory>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <nlohmann/json.hpp>

namespace greenroom::client {
namespace {

/// Far more than a token's claims can take.
constexpr std::size_t longest_join_token = 8192;

const unsigned char* as_unsigned(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// Empty if it is malformed.
std::string from_base64url(std::string_view text) {
  std::string padded{text};
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  padded.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(padded.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   as_unsigned(padded), static_cast<int>(padded.size()));
  bytes.resize(size < 0 ? 0 : text.size() * 3 / 4);
  return bytes;
}

/// Empty unless the object has that field, and it is a string.
std::string string_at(const nlohmann::json& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

nlohmann::json token_part(std::string_view text) {
  return nlohmann::json::parse(from_base64url(text.substr(0, text.find('.'))), nullptr, false);
}

reply<join_claims> refuse_join_token(const char* why) {
  return {.error = {std::string{error::bad_join_token}, why}};
}

}  // namespace

std::optional<public_keys> read_public_keys(std::string_view json) {
  const auto list = nlohmann::json::parse(json, nullptr, false);
  if (!list.contains("keys")) return std::nullopt;
  public_keys keys;
  for (const nlohmann::json& key : list.at("keys")) {
    if (string_at(key, "crv") != "Ed25519") continue;
    keys[string_at(key, "kid")] = from_base64url(string_at(key, "x"));
  }
  return keys;
}

/// The algorithm is Ed25519, whatever a token's header says.
bool is_signed(std::string_view text, std::string_view signature, const public_keys& keys,
               const std::string& key_id) {
  if (!keys.contains(key_id)) return false;
  const std::string& raw_key = keys.at(key_id);
  const std::string raw = from_base64url(signature);
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, as_unsigned(raw_key), raw_key.size()),
      EVP_PKEY_free};
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> check{EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free};
  const bool is_good =
      key && check &&
      EVP_DigestVerifyInit(check.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
      EVP_DigestVerify(check.get(), as_unsigned(raw), raw.size(), as_unsigned(text), text.size()) ==
          1;
  ERR_clear_error();
  return is_good;
}

std::string key_id_of(std::string_view token) {
  if (token.size() > longest_join_token || std::ranges::count(token, '.') != 2) return {};
  return string_at(token_part(token), "kid");
}

reply<join_claims> read_join_token(std::string_view token, const public_keys& keys,
                                   std::chrono::system_clock::time_point now) {
  const std::string key_id = key_id_of(token);
  if (key_id.empty()) return refuse_join_token("it is not a join token");

  const std::size_t last_dot = token.rfind('.');
  if (!is_signed(token.substr(0, last_dot), token.substr(last_dot + 1), keys, key_id)) {
    return refuse_join_token("this cluster did not sign it");
  }

  const nlohmann::json said = token_part(token.substr(token.find('.') + 1));
  join_claims claims{string_at(said, "sub"), string_at(said, "match"), string_at(said, "team"),
                     string_at(said, "role"), string_at(said, "server")};
  if (const auto expiry = said.find("exp"); expiry != said.end() && expiry->is_number_unsigned()) {
    claims.expires += std::chrono::seconds{expiry->get<std::int64_t>()};
  }
  if (claims.expires <= now) return refuse_join_token("it has expired");
  return {.value = std::move(claims)};
}

}  // namespace greenroom::client
