#pragma once

// What a ticket's explanation holds besides the words of its queues.

#include <optional>

#include "actors/ports/clients.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {

class wait_estimates;

/// All that the ledger can say. If it leaves `queues_to_ask`, each of those has a blank to be
/// filled.
[[nodiscard]] explain_view begin_explanation(const ledger& copy, ticket_serial serial);

/// Gives a reply the waits that its ticket or its queues can expect.
void add_expected_waits(client_view& reply, const ledger& copy, const wait_estimates& estimates);

/// Puts a queue's answer at that place of `queues`, after what the ledger has said there.
void fill_blank(explain_view& explained, std::size_t place, explanation answer);

}  // namespace greenroom
