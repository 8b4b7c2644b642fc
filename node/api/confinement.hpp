#pragma once

#include "actors/ports/clients.hpp"
#include "node/api/credentials.hpp"

namespace greenroom {

/// Keeps a player's call to that player, and a server's to its match, or throws a `forbidden`
/// `request_error`. A player's ticket gets the token's ratings and attributes. Whether a player has
/// a part in a ticket, match or hall is for the gateway to say.
void confine(api::operation& operation, const token_claims& claims);

}  // namespace greenroom
