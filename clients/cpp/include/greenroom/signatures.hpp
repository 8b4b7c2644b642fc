#pragma once

// Checks what a cluster has signed, for a game server that fetches the keys by itself. Otherwise
// use `client::verify_join_token`.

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

/// Whether that key made the signature, which is in base64url. An allocator's call is signed as
/// its Greenroom-Timestamp, a full stop, and its body.
[[nodiscard]] bool is_signed(std::string_view text, std::string_view signature,
                             const public_keys& keys, const std::string& key_id);

/// The claims, or why the token is no good at that time. The caller must check their `match_id`.
[[nodiscard]] reply<join_claims> read_join_token(std::string_view token, const public_keys& keys,
                                                 std::chrono::system_clock::time_point now);

}  // namespace greenroom::client
