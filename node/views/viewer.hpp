#pragma once

#include <optional>
#include <string_view>

namespace greenroom {

class join_tokens;
class written_matches;

/// Whom a view is written for. By default, somebody who sees all but join tokens.
struct viewer {
  std::string_view player;             ///< Set for a player's own token, from which much is hidden.
  join_tokens* tokens = nullptr;       ///< Null for whoever gets none.
  bool wants_tokens = false;           ///< Even for a match that has no server.
  bool is_allocator = false;           ///< It gets them while the match is still forming.
  written_matches* written = nullptr;  ///< Spares writing a match again, for all but players.
  /// Where the client keeps the match of the ticket that is being written, which is left out.
  std::optional<std::size_t> match_slot;
  bool is_compact = false;  ///< A page of events has each match once.
};

}  // namespace greenroom
