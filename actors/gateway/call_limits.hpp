#pragma once

// How many calls may wait, in the gateway's mailbox or for the ledger, and which give way.

#include <cstddef>
#include <vector>

#include "actors/ports/clients.hpp"

namespace greenroom {

namespace call_limits {
inline constexpr std::size_t for_tickets = 32'768;
inline constexpr std::size_t for_questions = 49'152;
inline constexpr std::size_t for_endings = 65'536;
}  // namespace call_limits

/// A call is refused once this many wait ahead of it. A health check or a drain never is.
[[nodiscard]] std::size_t room_for(const client_call& call);

/// How many calls something counts as: one, and one more for about every 2 KiB that it holds.
[[nodiscard]] std::size_t weight_of(const ticket_request& request);
[[nodiscard]] std::size_t weight_of(const api::operation& operation);

/// The refusal. `dice` is any number, and spreads the callers' return over two seconds.
[[nodiscard]] error_view no_room_for(const client_call& call, std::uint64_t dice);

/// For calls on their way into a mailbox that holds a weight of `unread`. Takes out those that it
/// has no room for, and adds their refusals to `refusals`. Returns the weight of the rest.
[[nodiscard]] std::size_t refuse_excess(std::vector<client_call>& calls, std::size_t unread,
                                        std::vector<delivery>& refusals);

}  // namespace greenroom
