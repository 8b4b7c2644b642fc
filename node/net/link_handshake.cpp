#include "node/net/link_handshake.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "messages/codec.hpp"
#include "node/auth/signature.hpp"

namespace greenroom {
namespace {

struct link_hello {
  format_range formats;
  std::vector<std::string> proofs;
  GREENROOM_FIELDS(formats, proofs)
};

link_hello read_link_hello(std::string_view message) {
  try {
    return decode<link_hello>(message);
  } catch (const decode_error&) {
    throw handshake_error{"it is not a Greenroom node"};
  }
}

}  // namespace

link_handshake::link_handshake(link_side side, std::vector<std::string> secrets,
                               std::string session, format_range formats)
    : side_{side}, secrets_{std::move(secrets)}, session_{std::move(session)}, formats_{formats} {}

std::string link_handshake::hello() const {
  link_hello own{.formats = formats_};
  own.proofs.reserve(secrets_.size());
  for (const std::string& secret : secrets_) own.proofs.push_back(proof(secret, side_, formats_));
  return encode(own);
}

std::optional<std::string> link_handshake::take(std::string_view message) {
  const bool dialled = side_ == link_side::dialled;
  const link_hello peer = read_link_hello(message);
  const auto shared = std::ranges::find_if(secrets_, [&](const std::string& secret) {
    const std::string due =
        proof(secret, dialled ? link_side::accepted : link_side::dialled, peer.formats);
    return std::ranges::any_of(
        peer.proofs, [&](const std::string& given) { return same_signature(given, due); });
  });
  if (shared == secrets_.end()) throw handshake_error{"its GREENROOM_SECRET is not this node's"};
  if (peer.formats.oldest > formats_.newest || peer.formats.newest < formats_.oldest) {
    throw handshake_error{fmt::format("it speaks formats {} to {}, and this node {} to {}",
                                      peer.formats.oldest, peer.formats.newest, formats_.oldest,
                                      formats_.newest)};
  }
  proven_ = true;
  if (dialled) return std::nullopt;
  // Whoever has only an old secret gets nothing to guess the new one from.
  return encode(link_hello{formats_, {proof(*shared, side_, formats_)}});
}

std::string link_handshake::proof(const std::string& secret, link_side signer,
                                  format_range formats) const {
  // The signer's side is signed too, so a proof cannot be sent back as the other end's. No token
  // starts as a msgpack array does, so neither can a proof serve as a token's signature.
  return sign(secret, encode(std::tuple{signer, formats, session_}));
}

}  // namespace greenroom
