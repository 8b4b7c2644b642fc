#pragma once

// What a client may send. docs/security.md has the same table.

#include <cstddef>

#include "messages/ticket.hpp"

namespace greenroom::limits {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

// Any request.
inline constexpr std::size_t header_bytes = 16 * kibibyte;
inline constexpr std::size_t body_bytes = mebibyte;  ///< Of a request, or of a frame.
inline constexpr std::size_t depth = 32;
inline constexpr std::size_t entries = 4096;  ///< In one list or object.
inline constexpr std::size_t name_bytes = 128;
inline constexpr double magnitude = 0x1p64;  ///< Holds every integer, and no sum overflows.
inline constexpr duration wait = 5min;

// A ticket.
inline constexpr std::size_t ticket_bytes = most_ticket_bytes;  ///< Packed.
inline constexpr std::size_t players = 200;
inline constexpr std::size_t further_modes = 16;
inline constexpr std::size_t attributes = 64;
inline constexpr std::size_t attribute_values = 256;
inline constexpr std::size_t attribute_bytes = 256;
inline constexpr duration lease = 24h;

// A player.
inline constexpr std::size_t ratings = 128;
inline constexpr std::size_t roles = 32;
inline constexpr std::size_t latencies = 128;
inline constexpr std::size_t blocks = 1000;
inline constexpr std::size_t idols = 128;
inline constexpr std::size_t data_bytes = 16 * kibibyte;  ///< Packed.

// What the members of a party or a hall show each other, packed.
inline constexpr std::size_t shared_data_bytes = 4 * kibibyte;
inline constexpr std::size_t settings_bytes = 16 * kibibyte;

inline constexpr std::size_t result_data_bytes = 64 * kibibyte;  ///< Of a match's result, packed.

// An operator's acts.
inline constexpr std::size_t message_bytes = kibibyte;  ///< A queue's message, or a ban's reason.
inline constexpr duration penalty = std::chrono::years{100};

// A page of events, ratings or tickets.
inline constexpr std::size_t page_entries = 4096;
inline constexpr std::size_t page_bytes = mebibyte;  ///< Packed. The event that passes it is last.
inline constexpr std::size_t page_match_bytes = 8 * mebibyte;  ///< The same, beside a compact page.

// Rates, beside the two that can be set.
inline constexpr duration burst = 10s;  ///< How far a caller may run ahead of its rate.
inline constexpr double server_as_players = 10;
inline constexpr double wrong_code_as_requests = 500;

// A socket of a player, a game server or a stranger.
inline constexpr std::size_t untrusted_messages = 64;  ///< In one frame.
inline constexpr std::size_t untrusted_open_calls = 256;
inline constexpr std::size_t untrusted_excess =
    1000;  ///< Refusals for its rate before it is closed.

// A socket.
inline constexpr std::size_t open_calls = 16384;
inline constexpr duration without_token = 10s;  ///< How long a socket may lack a valid one.
inline constexpr std::size_t backlog_bytes = 4 * mebibyte;  ///< Unsent. Beyond it, reading waits,
inline constexpr std::size_t unsent_bytes = 32 * mebibyte;  ///< and beyond this it is dropped.
inline constexpr std::size_t unsent_states = 200'000;  ///< The same, for those yet to be written.
inline constexpr std::size_t kept_matches = 64;  ///< That a compact socket's client has to keep.

}  // namespace greenroom::limits
