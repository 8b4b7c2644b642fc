#include <utility>

#include "actors/gateway/gateway.hpp"
#include "actors/node_context.hpp"

namespace greenroom {
namespace {

class gateway_actor final : public node_actor<gateway_handle> {
public:
  gateway_actor(caf::actor_config& config, const node_context* node)
      : node_actor{config, node, "gateway"},
        gateway_{~node->setup.seed, node->setup.draw_secret, node->setup.ticket_rate,
                 node->setup.history_reading != nullptr} {}

  behavior_type make_behavior() override {
    return {
        [this](mail::calls_received& got) {
          const local_time arrived = now();
          node_.unread_calls -= got.weight;
          for (client_call& call : got.calls) gateway_.called(std::move(call), arrived);
          step();
        },
        [this](mail::client_gone left) {
          gateway_.gone(left.client);
          step();
        },
        [this](mail::news& got) {
          gateway_.heard(std::move(got.latest), now());
          step();
        },
        [this](const mail::answer_for& got) {
          gateway_.heard(got.answered);
          step();
        },
        [this](mail::job_done<history_answer>& finished) {
          gateway_.heard(finished.result, now());
          step();
        },
        [this](mail::wake) { step(); },
    };
  }

private:
  void step() {
    remind_by(gateway_.step(now()), mail::wake{});
    gateway_output out = gateway_.take_output();
    if (!out.writes.empty() || !out.reads.empty() || out.drain) {
      tell(node_.ledger,
           mail::ask_ledger{std::move(out.writes), std::move(out.reads), out.drain, out.followed});
    }
    if (out.for_history) {
      out.for_history->date = node_.setup.calendar();
      node_.run_job(*node_.setup.history_reading, &node_context::gateway,
                    [question = *std::move(out.for_history)](history_store& store) {
                      return ask_history(store, question);
                    });
    }
    if (!out.deliveries.empty()) node_.setup.callers->deliver(std::move(out.deliveries));
  }

  gateway gateway_;
};

}  // namespace

gateway_handle spawn_gateway(caf::actor_system& system, const node_context& node) {
  return system.spawn<gateway_actor>(&node);
}

}  // namespace greenroom
