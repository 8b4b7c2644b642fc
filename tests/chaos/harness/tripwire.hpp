#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

namespace greenroom {

/// Where a match can be when nodes die.
enum class match_step : std::uint8_t {
  claimed,          ///< Nobody has answered its ready check.
  partly_accepted,  ///< Some have.
  server_asked,     ///< The allocator has the call.
  server_starting,  ///< It has answered 202.
  server_given,     ///< It has sent the server, so the commit is on its way.
  seat_offered,     ///< A newcomer has a ready check for backfill.
  result_given,     ///< A result has been confirmed.
};

/// Kills nodes at the moment that some match passes a step, from the thread that sees it.
class tripwire {
public:
  /// The processes are children that nobody has waited for.
  void arm(match_step step, std::vector<pid_t> victims) {
    const std::scoped_lock held{mutex_};
    step_ = step;
    victims_ = std::move(victims);
  }

  void pass(match_step step) {
    const std::scoped_lock held{mutex_};
    if (step != step_) return;
    for (const pid_t victim : std::exchange(victims_, {})) kill(victim, SIGKILL);
  }

  [[nodiscard]] bool has_fired() {
    const std::scoped_lock held{mutex_};
    return victims_.empty();
  }

private:
  std::mutex mutex_;
  match_step step_{};
  std::vector<pid_t> victims_;
};

}  // namespace greenroom
