#pragma once

#include "actors/ports/clients.hpp"
#include "node/auth/credentials.hpp"

namespace greenroom {

/// Keeps a player's call to that player, and a server's to its match, or throws a `forbidden`
/// `request_error`. It is not called for any other role.
using confinement = void (*)(api::operation& operation, const token_claims& claims);

// These also give the player the token's ratings and attributes.

void to_own_ticket(api::operation& operation, const token_claims& claims);
/// For making or joining a party.
void to_own_entry(api::operation& operation, const token_claims& claims);
/// For a change to a party's member.
void to_own_profile(api::operation& operation, const token_claims& claims);

/// For a query. Whether a player has a part in a ticket, match, hall or party is for the gateway to
/// say.
void to_own_part(api::operation& operation, const token_claims& claims);

/// For what anybody with a token may read.
inline void to_anything(api::operation& /*operation*/, const token_claims& /*claims*/) {}

/// An empty `player` becomes the token's.
void require_own(std::string& player, const token_claims& claims);
void require_own(match_id match, const token_claims& claims);

/// For a command, given its field that names the player who acts, or the server's match.
template <auto Field>
void to_own(api::operation& operation, const token_claims& claims) {
  [&]<class Command, class Value>(Value Command::*) {
    require_own(std::get<Command>(std::get<command>(operation)).*Field, claims);
  }(Field);
}

}  // namespace greenroom
