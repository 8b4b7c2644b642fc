#pragma once

#include "core/ledger/ledger.hpp"

namespace greenroom {

[[nodiscard]] error_view no_such_party();
[[nodiscard]] error_view not_the_leader();

/// Tells a client why the ledger refused a command on a party, or what its party has against a
/// ticket. Empty for any other refusal.
[[nodiscard]] std::optional<error_view> describe_party_refusal(const command& asked,
                                                               const outcome& result,
                                                               const rulebook& book);

}  // namespace greenroom
