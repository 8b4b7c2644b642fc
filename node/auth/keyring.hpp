#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "messages/ids.hpp"
#include "node/auth/credentials.hpp"

namespace greenroom {

struct ed25519_signature {
  std::string key_id;  ///< The `kid` of the key in `keyring::jwks`.
  std::string bytes;   ///< All 64, raw.
};

/// Random bytes, for a journal that has no seed yet.
[[nodiscard]] std::string draw_key_seed();

/// What the cluster signs with. Its Ed25519 key follows from the secret and the journal's seed, so
/// every node has the same one, and neither a secret nor a copy of the journal gives it away alone.
/// Any thread may use it.
class keyring {
public:
  explicit keyring(secrets known) : secrets_{std::move(known)} {}

  /// Must come before anything is signed. Safe to repeat.
  void learn_seed(const std::string& key_seed);
  [[nodiscard]] bool has_seed() const;

  /// The same bytes always get the same signature.
  [[nodiscard]] ed25519_signature sign(std::string_view bytes) const;

  /// An EdDSA JWT of these claims, which are JSON.
  [[nodiscard]] std::string sign_jwt(std::string_view claims) const;

  /// A token of the role `server` for one match, valid for as long as that can last. It is the same
  /// for a minute, so a call to an allocator that is repeated at once has the same body.
  [[nodiscard]] std::string server_token(match_id match, duration can_last, wall_time now) const;

  /// The public keys as a JSON Web Key Set: the one that signs, and the one that follows from
  /// GREENROOM_SECRET_ALSO, with which other nodes may be signing.
  [[nodiscard]] std::string jwks() const;

private:
  struct derived;
  [[nodiscard]] std::shared_ptr<const derived> keys() const;

  secrets secrets_;
  mutable std::mutex mutex_;
  std::shared_ptr<const derived> keys_;
};

}  // namespace greenroom
