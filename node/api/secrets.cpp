#include "node/api/secrets.hpp"

#include <cstdlib>

#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

std::string variable_or_empty(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

secrets secrets_from_environment() {
  secrets given{.cluster = secret_from_environment(),
                .cluster_also = variable_or_empty("GREENROOM_SECRET_ALSO"),
                .player = player_secret_from_environment(),
                .player_also = variable_or_empty("GREENROOM_PLAYER_SECRET_ALSO")};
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
  return variable_or_empty("GREENROOM_SECRET");
}

std::string player_secret_from_environment() {
  return variable_or_empty("GREENROOM_PLAYER_SECRET");
}

}  // namespace greenroom
