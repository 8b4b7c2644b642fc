#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "actors/ports/allocators.hpp"
#include "tests/sim/world/agenda.hpp"

namespace greenroom {

/// A studio's allocator, which every node calls. It outlives their crashes.
class sim_allocator final : public allocators {
public:
  /// What becomes of one call. One that is `unanswered` or `garbled` has allocated all the same.
  struct fate {
    allocation::verdict is = allocation::verdict::allocated;
    moment takes = 5ms;  ///< Past the rules' timeout, the call is `unanswered`.
  };

  struct call_seen {
    std::string match;
    std::string region;
    moment at{};
  };

  explicit sim_allocator(agenda& time) : time_{time} {}

  std::function<fate(const match_view&)> decide = [](const match_view&) { return fate{}; };
  /// Like a webhook, it gives a match the same server again. Otherwise it is like Agones.
  bool is_idempotent = true;

  std::vector<call_seen> calls;
  std::map<std::string, std::string> allocated_to;  ///< The match, by server.
  std::size_t most_open = 0;

  void allocate(const allocator_rules& rules, std::shared_ptr<const match_view> match,
                std::function<void(allocation)> done) override;

private:
  agenda& time_;
  std::size_t open_ = 0;
};

}  // namespace greenroom
