#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace greenroom {

inline constexpr std::string_view friends_rules = R"(
[modes.raid]
teams = 1
team_size = 3
window = false
ready_check = "5s"

[modes.custom]
kind = "hall"
teams = [{ name = "red", size = 1 }, { name = "blue", size = 1 }]
spectators = 1
require_ready = true
)";

/// The demo's story of a party. Three friends form one, queue for a raid, and play a custom game
/// that one of them watches, again and again. Each step goes to `tell`, from the thread that this
/// returns.
[[nodiscard]] std::jthread play_as_friends(std::vector<std::string> urls,
                                           std::function<void(const std::string& news)> tell);

}  // namespace greenroom
