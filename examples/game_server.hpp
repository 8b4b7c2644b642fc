#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace example {

struct game_options {
  std::vector<std::string> nodes;  ///< Greenroom's URLs.
  std::string host;                ///< Where it listens, and where players are sent.
  std::uint16_t port = 0;
  std::chrono::milliseconds game_length{};
};

/// A webhook allocator and the game server that it hands out, in one. It holds no secret, and uses
/// none of the server's code. Runs until the process ends; throws if it cannot listen.
///
///     POST /allocate   Greenroom's call for a server
///     POST /join       {"join_token"}: a player arrives
///     POST /quit       {"join_token"}: a player goes, and the seat is freed for backfill
///
/// A game ends `game_length` after its first player has joined. Its winner is drawn by lot.
void run_game_server(const game_options& options);

}  // namespace example
