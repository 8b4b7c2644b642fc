#include <iterator>
#include <utility>

#include <absl/container/btree_map.h>

#include "actors/halls/hall_mail.hpp"
#include "core/halls/hall_queue.hpp"

namespace greenroom {
namespace {

/// One ownership of the queue of one hall mode in one region. It starts and stops the hall actors.
class hall_queue_actor final : public node_actor<hall_queue_handle> {
public:
  hall_queue_actor(caf::actor_config& config, const node_context* node,
                   const queue_assignment& assignment, hall_id last_hall)
      : node_actor{config, node, "hall queue"}, queue_{assignment, last_hall} {}

  behavior_type make_behavior() override {
    return {
        [this](const mail::queue_events& batch) {
          time_ = batch.now;
          for (const queue_event& event : batch.events) queue_.follow(event, time_);
          search_soon();
        },
        [this](const mail::from_hall& got) {
          queue_.follow(got.report);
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

  void on_exit() override {
    for (const auto& [id, actor] : std::exchange(halls_, {})) stop_actor(actor);
  }

private:
  void search_soon() {
    if (!std::exchange(search_is_posted_, true)) tell(self(), mail::next_slice{});
  }

  void search() {
    search_is_posted_ = false;
    hall_queue_decisions decided = queue_.search(time_);
    for (hall_order& order : decided.orders) pass_on(std::move(order));
    if (!decided.drops.empty()) {
      tell(node_.ledger, mail::submit{{std::make_move_iterator(decided.drops.begin()),
                                       std::make_move_iterator(decided.drops.end())}});
    }
    const cluster_time due = queue_.next_due();
    if (due <= time_) return search_soon();
    const queue_assignment& assignment = queue_.policy()->assignment();
    tell(node_.ledger, mail::wake_queue{assignment.id, assignment.epoch, due});
  }

  void pass_on(hall_order order) {
    if (order.is_last) {
      if (const auto ended = halls_.extract(order.hall)) stop_actor(ended.mapped());
      return;
    }
    hall_handle& actor = halls_[order.hall];
    if (!actor) actor = spawn_hall(system(), node_, self(), order.hall, queue_.policy());
    tell(actor, mail::to_hall{std::move(order)});
  }

  hall_queue queue_;
  absl::btree_map<hall_id, hall_handle> halls_;
  cluster_time time_{};
  bool search_is_posted_ = false;
};

}  // namespace

queue_handle spawn_hall_queue(caf::actor_system& system, const node_context& node,
                              const queue_assignment& assignment, hall_id last_hall) {
  return system.spawn<hall_queue_actor>(&node, assignment, last_hall);
}

}  // namespace greenroom
