#include "tests/sim/world/sim_allocator.hpp"

#include <algorithm>
#include <utility>

namespace greenroom {

void sim_allocator::allocate(const allocator_rules& rules, std::shared_ptr<const match_view> match,
                             std::function<void(allocation)> done) {
  using enum allocation::verdict;
  const std::string id = to_string(match->id);
  calls.push_back({id, match->players->region, time_.now()});
  const fate drawn = decide(*match);

  allocation result{.is = drawn.is, .cause = "the simulation says so"};
  if (drawn.is != no_server && drawn.is != failed && drawn.is != contended) {
    const std::string server = "gs-" + (is_idempotent ? id : std::to_string(calls.size()));
    allocated_to[server] = id;
    result.server = {.id = server, .host = "192.0.2.7"};
  }
  if (drawn.takes >= rules.timeout) result.is = unanswered;

  most_open = std::max(most_open, ++open_);
  time_.after(std::min<moment>(drawn.takes, rules.timeout), [this, result, done = std::move(done)] {
    --open_;
    done(result);
  });
}

}  // namespace greenroom
