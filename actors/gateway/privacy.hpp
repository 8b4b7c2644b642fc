#pragma once

#include <string>

#include "actors/ports/clients.hpp"

namespace greenroom {

/// Whether a player's own token may be shown this: an error, or what the player has a part in.
[[nodiscard]] bool concerns(const client_view& seen, const std::string& player);

[[nodiscard]] error_view not_theirs();

/// What a player is told in place of a view that does not concern them.
[[nodiscard]] client_view shown_to_outsider(client_view seen, bool answers_a_write);

}  // namespace greenroom
