#include <iterator>
#include <utility>

#include "actors/node_context.hpp"
#include "core/matching/match_queue.hpp"

namespace greenroom {
namespace {

using match_queue_handle =
    actor_taking<mail::queue_events, mail::question, mail::proposals_refused, mail::next_slice>;

/// One ownership of the queue of one mode in one region.
class queue_actor final : public node_actor<match_queue_handle> {
public:
  queue_actor(caf::actor_config& config, const node_context* node,
              const queue_assignment& assignment)
      : node_actor{config, node, "queue"},
        id_{assignment.id},
        epoch_{assignment.epoch},
        queue_{assignment} {}

  behavior_type make_behavior() override {
    return {
        [this](const mail::queue_events& batch) {
          time_ = batch.now;
          for (const queue_event& event : batch.events) queue_.follow(event, time_);
          search_soon();
        },
        [this](const mail::proposals_refused& refused) {
          for (const proposal& proposed : refused.proposals) queue_.refused(proposed);
          search_soon();
        },
        [this](mail::next_slice) { search(); },
        [this](const mail::question& got) {
          const queue_question& asked = got.asked;
          tell(node_.ledger,
               mail::answer_for{asked.asker, {asked.number, queue_.explain(asked.ticket, time_)}});
        },
    };
  }

private:
  /// Behind the mail that is already here, so that a busy queue searches on what is latest.
  void search_soon() {
    if (!std::exchange(search_is_posted_, true)) tell(self(), mail::next_slice{});
  }

  void search() {
    search_is_posted_ = false;
    queue_decisions decided = queue_.search(time_);
    if (!decided.proposals.empty()) {
      tell(node_.coordinator, mail::propose{std::move(decided.proposals), self()});
    }
    if (!decided.drops.empty()) {
      tell(node_.ledger, mail::submit{{std::make_move_iterator(decided.drops.begin()),
                                       std::make_move_iterator(decided.drops.end())}});
    }
    const cluster_time due = queue_.next_due();
    if (due <= time_) return search_soon();
    tell(node_.ledger, mail::wake_queue{id_, epoch_, due});
  }

  queue_id id_;
  queue_epoch epoch_;
  match_queue queue_;
  cluster_time time_{};
  bool search_is_posted_ = false;
};

}  // namespace

queue_handle spawn_match_queue(caf::actor_system& system, const node_context& node,
                               const queue_assignment& assignment) {
  return system.spawn<queue_actor>(&node, assignment);
}

}  // namespace greenroom
