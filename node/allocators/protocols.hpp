#pragma once

// What each kind of allocator is sent, and what its replies mean. docs/game-servers.md has both.

#include "actors/ports/allocators.hpp"
#include "node/allocators/call_pool.hpp"
#include "node/auth/keyring.hpp"
#include "node/codec/field.hpp"

namespace greenroom {

[[nodiscard]] http_call webhook_call(const allocator_rules& rules, const match_view& match,
                                     const keyring& keys, wall_time now);
[[nodiscard]] allocation read_webhook_reply(const call_outcome& reply);

[[nodiscard]] http_call agones_call(const allocator_rules& rules, const match_view& match,
                                    const keyring& keys, wall_time now);
[[nodiscard]] allocation read_agones_reply(const allocator_rules& rules, const call_outcome& reply);

/// The verdict on any reply, or lack of one, whose status has no meaning of its own in the
/// protocol. `read_server` gets the JSON of a 200 or a 201, and throws `request_error` if it makes
/// no sense.
[[nodiscard]] allocation judge_reply(const call_outcome& reply,
                                     game_server (*read_server)(const record&));

/// Parts of a server's address, which players will be told. Each throws `request_error`.
[[nodiscard]] std::string read_server_host(const field& host);
[[nodiscard]] std::uint16_t read_server_port(const field& port);

inline constexpr std::size_t most_server_ports = 64;
inline constexpr std::size_t longest_server_name = 253;  ///< As in DNS and Kubernetes.

}  // namespace greenroom
