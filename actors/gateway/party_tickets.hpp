#pragma once

#include "actors/ports/clients.hpp"

namespace greenroom {

/// A client's request for a party's ticket, with the party's members as its players. `by` is the
/// player who asks, or empty for a backend.
[[nodiscard]] std::variant<api::create_ticket, error_view> with_members(api::create_ticket asked,
                                                                        const party_view& party,
                                                                        const std::string& by);

/// The command that makes or joins a party. The caller draws a new party's entropy.
[[nodiscard]] std::variant<enter_party, error_view> party_entry(api::enter_party asked,
                                                                bool is_own);

}  // namespace greenroom
