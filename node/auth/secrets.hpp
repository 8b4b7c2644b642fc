#pragma once

#include <string>

namespace greenroom {

/// What a node is given in its environment. One that is not set is empty, and reading one that is
/// shorter than 32 bytes throws `input_error`. Each has a second value
/// that is accepted too but signs nothing, so that nodes can change over one at a time.
struct secrets {
  std::string cluster;       ///< GREENROOM_SECRET
  std::string cluster_also;  ///< GREENROOM_SECRET_ALSO
  std::string player;        ///< GREENROOM_PLAYER_SECRET, good for player tokens only.
  std::string player_also;   ///< GREENROOM_PLAYER_SECRET_ALSO
};

/// For a node. Throws `input_error` for a combination that would not protect what it seems to.
[[nodiscard]] secrets secrets_from_environment();

/// GREENROOM_SECRET, or empty without one.
[[nodiscard]] std::string secret_from_environment();

/// GREENROOM_PLAYER_SECRET, or empty without one.
[[nodiscard]] std::string player_secret_from_environment();

}  // namespace greenroom
