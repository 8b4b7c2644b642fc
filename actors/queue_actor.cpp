#include <utility>

#include "actors/basic_queue_actor.hpp"
#include "core/matching/queue/match_queue.hpp"

namespace greenroom {
namespace {

using match_queue_handle =
    actor_taking<mail::queue_events, mail::question, mail::proposals_refused, mail::next_slice>;

class queue_actor final : public basic_queue_actor<match_queue_handle, match_queue> {
public:
  queue_actor(caf::actor_config& config, const node_context* node,
              const queue_assignment& assignment)
      : basic_queue_actor{config, node, assignment, match_queue{assignment}} {}

  behavior_type make_behavior() override {
    return {
        [this](const mail::queue_events& batch) { follow(batch); },
        [this](const mail::question& got) { explain(got); },
        [this](mail::next_slice) {
          queue_decisions decided = search();
          if (decided.proposals.empty()) return;
          tell(node_.coordinator, mail::propose{std::move(decided.proposals), self()});
        },
        [this](const mail::proposals_refused& refused) {
          for (const proposal& proposed : refused.proposals) queue_.refused(proposed);
          search_soon();
        },
    };
  }
};

}  // namespace

queue_handle spawn_match_queue(caf::actor_system& system, const node_context& node,
                               const queue_assignment& assignment) {
  return system.spawn<queue_actor>(&node, assignment);
}

}  // namespace greenroom
