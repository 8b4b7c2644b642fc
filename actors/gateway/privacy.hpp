#pragma once

#include <string>

#include "actors/ports/clients.hpp"

namespace greenroom {

/// Whether a player's own token may be shown this: an error, or what the player has a part in.
[[nodiscard]] bool concerns(const client_view& seen, const std::string& player);

[[nodiscard]] error_view not_theirs();

}  // namespace greenroom
