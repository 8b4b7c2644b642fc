#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <greenroom/objects.hpp>

namespace greenroom::client {

/// Raw Ed25519 public keys, by their ids.
using public_keys = std::map<std::string, std::string>;

/// Reads the reply to GET /v1/keys. Nothing if it is no such list.
[[nodiscard]] std::optional<public_keys> read_public_keys(std::string_view json);

/// The key that a token claims to be signed with. Empty if it is not even shaped like a token.
[[nodiscard]] std::string key_id_of(std::string_view token);

/// The claims, or why the token is no good for that match at that time.
[[nodiscard]] reply<join_claims> check_join_token(std::string_view token, const public_keys& keys,
                                                  std::string_view match_id,
                                                  std::chrono::system_clock::time_point now);

}  // namespace greenroom::client
