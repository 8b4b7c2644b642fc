#include "node/auth/keyring.hpp"

#include <array>
#include <vector>

#include <fmt/format.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <sodium.h>

#include "node/auth/signature.hpp"

namespace greenroom {
namespace {

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* room_in(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

}  // namespace

std::string draw_key_seed() {
  std::string seed(crypto_sign_SEEDBYTES, '\0');
  invariant(RAND_bytes(room_in(seed), crypto_sign_SEEDBYTES) == 1, "OpenSSL has random bytes");
  return seed;
}

/// libsodium signs in a fraction of the time that OpenSSL takes.
class ed25519_key {
public:
  /// The seed is HMAC's key here and the secret is its message, the other way round from every
  /// other use of the secret, so nothing that a node signs for anybody can be this key.
  ed25519_key(const std::string& secret, const std::string& seed) {
    std::string point(crypto_sign_PUBLICKEYBYTES, '\0');
    invariant(sodium_init() >= 0, "libsodium starts");
    crypto_sign_seed_keypair(room_in(point), key_.data(),
                             unsigned_bytes(greenroom::sign(seed, secret)));
    members_ = fmt::format(R"("crv":"Ed25519","kty":"OKP","x":"{}")", to_base64url(point));

    const std::string canonical = '{' + members_ + '}';
    std::string thumbprint(SHA256_DIGEST_LENGTH, '\0');
    SHA256(unsigned_bytes(canonical), canonical.size(), room_in(thumbprint));
    id_ = to_base64url(thumbprint);
  }

  /// The key's thumbprint, as in RFC 7638.
  [[nodiscard]] const std::string& id() const { return id_; }

  [[nodiscard]] std::string jwk() const {
    return fmt::format(R"({{{},"kid":"{}","alg":"EdDSA","use":"sig"}})", members_, id_);
  }

  [[nodiscard]] std::string sign(std::string_view bytes) const {
    std::string signature(crypto_sign_BYTES, '\0');
    crypto_sign_detached(room_in(signature), nullptr, unsigned_bytes(bytes), bytes.size(),
                         key_.data());
    return signature;
  }

private:
  std::array<unsigned char, crypto_sign_SECRETKEYBYTES> key_{};
  std::string members_;
  std::string id_;
};

struct keyring::derived {
  ed25519_key key;
  std::string jwt_header;
  std::string jwks;
  std::string token_secret;
};

void keyring::learn_seed(const std::string& key_seed) {
  ed25519_key key{secrets_.cluster, key_seed};
  std::vector<std::string> published{key.jwk()};
  if (!secrets_.cluster_also.empty() && secrets_.cluster_also != secrets_.cluster) {
    published.push_back(ed25519_key{secrets_.cluster_also, key_seed}.jwk());
  }
  std::string header =
      to_base64url(fmt::format(R"({{"alg":"EdDSA","typ":"JWT","kid":"{}"}})", key.id()));

  // A node without a secret takes any token, but an allocator is still given one of the usual form.
  std::string token_secret = secrets_.cluster.empty() ? key.id() : secrets_.cluster;
  const std::scoped_lock lock{mutex_};
  keys_ = std::make_shared<derived>(derived{
      std::move(key), std::move(header),
      fmt::format(R"({{"keys":[{}]}})", fmt::join(published, ",")), std::move(token_secret)});
}

bool keyring::has_seed() const {
  const std::scoped_lock lock{mutex_};
  return keys_ != nullptr;
}

std::shared_ptr<const keyring::derived> keyring::keys() const {
  const std::scoped_lock lock{mutex_};
  invariant(keys_ != nullptr, "the key's seed is known before anything is signed");
  return keys_;
}

ed25519_signature keyring::sign(std::string_view bytes) const {
  const auto held = keys();
  return {held->key.id(), held->key.sign(bytes)};
}

std::string keyring::sign_jwt(std::string_view claims) const {
  const auto held = keys();
  const std::string content = held->jwt_header + '.' + to_base64url(claims);
  return content + '.' + to_base64url(held->key.sign(content));
}

std::string keyring::server_token(match_id match, duration can_last, wall_time now) const {
  return mint_token(keys()->token_secret,
                    {.role = client_role::server,
                     .expires = std::chrono::ceil<std::chrono::minutes>(now + can_last),
                     .subject = to_string(match)});
}

std::string keyring::jwks() const {
  return keys()->jwks;
}

}  // namespace greenroom
