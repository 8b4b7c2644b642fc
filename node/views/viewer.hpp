#pragma once

#include <string_view>

namespace greenroom {

class join_tokens;

/// Whom a view is written for. By default, somebody who sees all but join tokens.
struct viewer {
  std::string_view player;        ///< Set for a player's own token, from which much is hidden.
  join_tokens* tokens = nullptr;  ///< Null for whoever gets none.
  bool wants_tokens = false;      ///< Even for a match that has no server.
  bool is_allocator = false;      ///< It gets them while the match is still forming.
};

}  // namespace greenroom
