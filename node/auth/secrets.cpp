#include "node/auth/secrets.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

/// RFC 7518, section 3.2. Whoever holds one token can try keys against it, as fast as they like.
constexpr std::size_t shortest_secret = 32;

std::string secret_or_empty(const char* name) {
  const char* value = std::getenv(name);
  std::string secret = value == nullptr ? "" : value;
  if (!secret.empty() && secret.size() < shortest_secret) {
    throw input_error{fmt::format(
        "{} is too short: an HS256 key needs {} bytes or more, such as the output of `openssl rand "
        "-hex 32`",
        name, shortest_secret)};
  }
  return secret;
}

}  // namespace

secrets secrets_from_environment() {
  secrets given{.cluster = secret_from_environment(),
                .cluster_also = secret_or_empty("GREENROOM_SECRET_ALSO"),
                .player = player_secret_from_environment(),
                .player_also = secret_or_empty("GREENROOM_PLAYER_SECRET_ALSO")};
  if (given.cluster.empty() && !(given.cluster_also + given.player + given.player_also).empty()) {
    throw input_error{
        "GREENROOM_PLAYER_SECRET and the _ALSO variables need GREENROOM_SECRET: without it a node "
        "asks for no token at all"};
  }
  for (const std::string* player : {&given.player, &given.player_also}) {
    if (!player->empty() && (*player == given.cluster || *player == given.cluster_also)) {
      throw input_error{
          "GREENROOM_PLAYER_SECRET must differ from GREENROOM_SECRET, and so must their _ALSO "
          "values, or whoever signs for players could sign for operators"};
    }
  }
  return given;
}

std::string secret_from_environment() {
  return secret_or_empty("GREENROOM_SECRET");
}

std::string player_secret_from_environment() {
  return secret_or_empty("GREENROOM_PLAYER_SECRET");
}

}  // namespace greenroom
