#include "node/net/link_handshake.hpp"

#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <openssl/rand.h>

#include "node/api/signature.hpp"

namespace greenroom {
namespace {

constexpr std::string_view link_protocol = "greenroom link";
constexpr int challenge_bytes = 32;

struct link_greeting {
  std::string protocol;
  format_range formats;
  std::vector<unsigned char> challenge;
  MSGPACK_DEFINE(protocol, formats, challenge)
};

}  // namespace

link_handshake::link_handshake(link_side side, std::string secret, format_range formats)
    : side_{side}, secret_{std::move(secret)}, formats_{formats} {
  std::vector<unsigned char> challenge(challenge_bytes);
  invariant(RAND_bytes(challenge.data(), challenge_bytes) == 1, "OpenSSL has random bytes");
  own_greeting_ = encode(link_greeting{std::string{link_protocol}, formats, challenge});
}

std::optional<std::string> link_handshake::take(std::string_view message) {
  const bool dialled = side_ == link_side::dialled;
  if (!was_greeted()) {
    check_greeting(message);
    peer_greeting_ = message;
    return dialled ? std::optional{proof_by(side_)} : std::nullopt;
  }
  if (!same_signature(message, proof_by(dialled ? link_side::accepted : link_side::dialled))) {
    throw handshake_error{"its GREENROOM_SECRET is not this node's"};
  }
  proven_ = true;
  return dialled ? std::nullopt : std::optional{proof_by(side_)};
}

void link_handshake::check_greeting(std::string_view message) const {
  link_greeting peer;
  try {
    peer = decode<link_greeting>(message);
  } catch (const decode_error&) {
    peer = {};
  }
  if (peer.protocol != link_protocol) throw handshake_error{"it is not a Greenroom node"};
  if (peer.formats.oldest > formats_.newest || peer.formats.newest < formats_.oldest) {
    throw handshake_error{fmt::format("it speaks formats {} to {}, and this node {} to {}",
                                      peer.formats.oldest, peer.formats.newest, formats_.oldest,
                                      formats_.newest)};
  }
}

std::string link_handshake::proof_by(link_side signer) const {
  // The signer's side is signed too, so a proof cannot be sent back as the other end's. No token
  // starts as a msgpack array does, so neither can a proof serve as a token's signature.
  const bool dialled = side_ == link_side::dialled;
  const std::string& dialler = dialled ? own_greeting_ : peer_greeting_;
  const std::string& acceptor = dialled ? peer_greeting_ : own_greeting_;
  const std::string signature = sign(secret_, encode(std::tuple{signer, dialler, acceptor}));
  return encode(std::vector<char>{signature.begin(), signature.end()});
}

}  // namespace greenroom
