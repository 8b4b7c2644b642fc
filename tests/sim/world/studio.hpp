#pragma once

#include <functional>

#include "tests/promises/history.hpp"
#include "tests/sim/world/persistent_calls.hpp"

namespace greenroom {

/// A studio's side of a run: an allocator that is slow, fails and drops replies, a backend that
/// reads the whole event feed from any node, and game servers that report leavers and results.
class studio {
public:
  studio(sim_world& world, studio_history& seen);

  /// The backend stops once it is at the feed's end, and every server has had its answers.
  void wind_up() { is_winding_up_ = true; }
  [[nodiscard]] bool has_stopped() const { return calls_.open() == 0; }

  /// Adds the kept ratings to the history.
  void export_ratings(const rulebook& rules);

private:
  void read_feed(std::optional<feed_cursor> after);
  void host(const match_view& match);
  void report(moment delay, match_exchange::kind is, const api::operation& operation);

  /// Repeats the request, at any node, until it has a definite answer.
  void ask(moment delay, const api::operation& operation, const persistent_calls::then& next);

  sim_world& world_;
  persistent_calls calls_;
  studio_history& seen_;
  bool is_winding_up_ = false;
};

}  // namespace greenroom
