// The readers of what operators and backends do to queues, players and tickets. Each throws
// `request_error`.
#pragma once

#include "actors/ports/clients.hpp"
#include "node/api/call_arguments.hpp"

namespace greenroom {

[[nodiscard]] api::operation read_queue_state(const call_arguments& given);
[[nodiscard]] api::operation read_ticket_listing(const call_arguments& given);
/// Anybody's. An operator's token, or a backend's `"penalty": false`, excuses the players.
[[nodiscard]] api::operation read_cancel(const call_arguments& given);
[[nodiscard]] api::operation read_ban(const call_arguments& given);
[[nodiscard]] api::operation read_ban_lifting(const call_arguments& given);
[[nodiscard]] api::operation read_player_cooldown(const call_arguments& given);
[[nodiscard]] api::operation read_cooldown_lifting(const call_arguments& given);
[[nodiscard]] api::operation read_history_query(const call_arguments& given);
[[nodiscard]] api::operation read_erasure(const call_arguments& given);

}  // namespace greenroom
