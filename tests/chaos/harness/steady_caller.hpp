#pragma once

#include <memory>
#include <random>
#include <stdexcept>
#include <string>

#include "tests/processes/test_cluster.hpp"

namespace greenroom {

/// Repeats a request at random nodes while its outcome is unknown. Each try may take `timeout`.
/// Throws if none answers for minutes.
api_reply ask_until_answered(const test_cluster& nodes, std::mt19937_64& random,
                             const std::string& method, const std::string& path,
                             const nlohmann::json& body, duration timeout);

/// Somebody who makes one call at a time, at any node, so that what the cluster must say is always
/// known. Each step throws if it says otherwise.
class steady_caller {
public:
  steady_caller(const test_cluster& nodes, std::uint64_t seed) : random_{seed}, nodes_{nodes} {}
  virtual ~steady_caller() = default;

  virtual void step() = 0;
  /// Leaves nothing that would outlast retention.
  virtual void go_home() = 0;
  /// How many matches they have brought about.
  [[nodiscard]] virtual std::size_t rounds() const = 0;

protected:
  using json = nlohmann::json;

  static void expect(bool holds, const std::string& otherwise) {
    if (!holds) throw std::runtime_error{otherwise};
  }

  /// Repeats it while the outcome is unknown.
  api_reply ask(const std::string& method, const std::string& path, const json& body = {});
  /// The same, but a refusal throws.
  json insist(const std::string& method, const std::string& path, const json& body = {});
  /// Insists on it twice, and throws if the repeat is about something else.
  json twice(const std::string& method, const std::string& path, const json& body);
  /// The ticket, once it has changed or half a second has passed. Throws if it ended unmatched.
  json next_state_of(const json& ticket);

  std::mt19937_64 random_;

private:
  const test_cluster& nodes_;
};

/// The modes in which the three below play.
inline constexpr const char* rules_for_steady_callers = R"(
[modes.circle]
kind = "hall"
size = 5

[modes.trio]
teams = 1
team_size = 3
window = false
timeout = "1h"

[modes.custom]
kind = "hall"
teams = [{ name = "red", size = 2 }, { name = "blue", size = 2 }]
spectators = 1
require_ready = true

[modes.moderated]
window = false
timeout = "1h"
)";

/// Five friends who come to one private hall, play rounds in it, and leave.
std::unique_ptr<steady_caller> make_private_circle(const test_cluster& nodes, std::uint64_t seed);
/// A party of three, which queues together, and plays rounds in its lobby with one of them
/// watching.
std::unique_ptr<steady_caller> make_lobby_party(const test_cluster& nodes, std::uint64_t seed);
/// An operator who pauses and opens a queue, bans players and erases them.
std::unique_ptr<steady_caller> make_moderator(const test_cluster& nodes, std::uint64_t seed);

}  // namespace greenroom
