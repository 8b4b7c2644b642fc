#pragma once

#include <iterator>
#include <utility>

#include "actors/node_context.hpp"

namespace greenroom {

/// What the actors of match queues and hall queues have in common: one ownership of the queue of
/// one mode in one region, whose only clock is the batches.
template <class Handle, class Queue>
class basic_queue_actor : public node_actor<Handle> {
protected:
  basic_queue_actor(caf::actor_config& config, const node_context* node,
                    const queue_assignment& assignment, Queue queue)
      : node_actor<Handle>{config, node, "queue"},
        queue_{std::move(queue)},
        id_{assignment.id},
        epoch_{assignment.epoch} {}

  void follow(const mail::queue_events& batch) {
    time_ = batch.now;
    for (const queue_event& event : batch.events) queue_.follow(event, time_);
    search_soon();
  }

  void explain(const mail::question& got) {
    const queue_question& asked = got.asked;
    tell(this->node_.ledger,
         mail::answer_for{asked.asker, {asked.number, queue_.explain(asked.ticket, got.now)}});
  }

  /// Behind the mail that is already here, so that a busy queue searches on what is latest.
  void search_soon() {
    if (!std::exchange(search_is_posted_, true)) tell(this->self(), mail::next_slice{});
  }

  /// Answers `next_slice`. It sends the drops and sees to the next search; the rest of what the
  /// queue decided is for the caller to carry out.
  [[nodiscard]] auto search() {
    search_is_posted_ = false;
    auto decided = queue_.search(time_);
    if (!decided.drops.empty()) {
      tell(this->node_.ledger, mail::submit{{std::make_move_iterator(decided.drops.begin()),
                                             std::make_move_iterator(decided.drops.end())}});
    }
    if (const cluster_time due = queue_.next_due(); due <= time_) {
      // Mail to itself would keep the thread. By way of the clock, other actors go first.
      search_is_posted_ = true;
      this->remind_by(this->now(), mail::next_slice{});
    } else {
      tell(this->node_.ledger, mail::wake_queue{id_, epoch_, due});
    }
    return decided;
  }

  Queue queue_;

private:
  queue_id id_;
  queue_epoch epoch_;
  cluster_time time_{};
  bool search_is_posted_ = false;
};

}  // namespace greenroom
