#include <map>
#include <utility>
#include <vector>

#include "actors/coordinator/coordinator.hpp"
#include "actors/node_context.hpp"

namespace greenroom {
namespace {

class coordinator_actor final : public node_actor<coordinator_handle> {
public:
  coordinator_actor(caf::actor_config& config, const node_context* node)
      : node_actor{config, node, "coordinator"} {}

  behavior_type make_behavior() override {
    return {
        [this](mail::propose& asked) {
          const local_time arrived = now();
          const auto proposer = proposers_.find(asked.proposals.front().epoch);
          if (proposer != proposers_.end()) proposer->second = asked.reply_to;
          for (proposal& proposed : asked.proposals)
            coordinator_.propose(std::move(proposed), arrived);
          step();
        },
        [this](mail::settled& finished) {
          const local_time arrived = now();
          for (std::size_t i = 0; i < finished.commands.size(); ++i) {
            coordinator_.settled(std::move(finished.commands[i]), finished.outcomes[i], arrived);
          }
          step();
        },
        [this](const mail::placed& got) {
          std::map<queue_epoch, mail::proposer_handle> kept;
          for (const queue_assignment& queue : got.present.queues)
            kept[queue.epoch] = proposers_[queue.epoch];
          proposers_ = std::move(kept);
          coordinator_.heard(got.present);
          step();
        },
        [this](const mail::servers_needed& got) {
          coordinator_.heard(got.needs);
          step();
        },
        [this](mail::job_done<allocator_answer>& got) {
          coordinator_.answered(got.result.match, std::move(got.result.result), now());
          step();
        },
        [this](mail::wake) { step(); },
    };
  }

  void on_exit() override { proposers_.clear(); }

private:
  void step() {
    remind_by(coordinator_.step(now()), mail::wake{});
    coordinator_output out = coordinator_.take_output();
    if (!out.commands.empty()) tell(node_.ledger, mail::submit{std::move(out.commands), self()});

    for (const allocator_call& call : out.calls) {
      node_.setup.servers->allocate(
          call.rules, call.match,
          [back = node_.address, match = call.match->id](allocation result) {
            back->deliver(&node_context::coordinator, allocator_answer{match, std::move(result)});
          });
    }

    std::map<queue_epoch, mail::proposals_refused> shares;
    for (proposal& proposed : out.returned)
      shares[proposed.epoch].proposals.push_back(std::move(proposed));
    for (auto& [epoch, share] : shares) {
      const auto proposer = proposers_.find(epoch);
      if (proposer != proposers_.end()) tell(proposer->second, std::move(share));
    }
  }

  coordinator coordinator_;
  std::map<queue_epoch, mail::proposer_handle> proposers_;  ///< Null for a queue of halls.
};

}  // namespace

coordinator_handle spawn_coordinator(caf::actor_system& system, const node_context& node) {
  return system.spawn<coordinator_actor>(&node);
}

}  // namespace greenroom
