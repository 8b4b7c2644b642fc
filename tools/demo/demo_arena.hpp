#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

namespace greenroom {

/// The `[modes.arena]` table, for an example server at this address.
[[nodiscard]] std::string arena_rules(const std::string& server_address);

/// The demo's story of whole matches. Five regulars play two against two, again and again: they
/// answer ready checks and join the example server, one quits, and the fifth takes the seat. What
/// the event feed says of it goes to `tell`, from another thread.
class demo_arena {
public:
  using teller = std::function<void(const std::string& match, const std::string& news)>;

  demo_arena(std::vector<std::string> urls, teller tell);
  demo_arena(const demo_arena&) = delete;
  demo_arena& operator=(const demo_arena&) = delete;
  ~demo_arena();

private:
  void play(const std::string& player);
  void narrate();
  /// True for the first player of each match who asks.
  [[nodiscard]] bool is_first_to_quit(const std::string& match);

  std::vector<std::string> urls_;
  teller tell_;
  std::stop_source stopping_;
  std::mutex mutex_;
  std::set<std::string> quit_matches_;
  std::vector<std::jthread> threads_;
};

}  // namespace greenroom
