#include <utility>

#include "actors/halls/hall_mail.hpp"

namespace greenroom {
namespace {

/// One hall, beside its queue actor. The ledger's answers come through that queue, so both
/// see them in one order.
class hall_actor final : public node_actor<hall_handle> {
public:
  hall_actor(caf::actor_config& config, const node_context* node, hall_queue_handle queue,
             hall_id id, std::shared_ptr<const hall_policy> policy)
      : node_actor{config, node, "hall"}, queue_{std::move(queue)}, hall_{id, std::move(policy)} {}

  behavior_type make_behavior() override {
    return {[this](mail::to_hall& got) { carry_out(hall_.follow(std::move(got.order))); }};
  }

private:
  void carry_out(hall_decisions decided) {
    if (decided.seating) tell(node_.ledger, mail::submit{{*std::move(decided.seating)}});
    if (decided.ruling) tell(node_.ledger, mail::submit{{*std::move(decided.ruling)}});
    if (decided.start) tell(node_.coordinator, mail::propose{{*std::move(decided.start)}});
    if (decided.report) tell(queue_, mail::from_hall{*std::move(decided.report)});
  }

  hall_queue_handle queue_;
  hall hall_;
};

}  // namespace

hall_handle spawn_hall(caf::actor_system& system, const node_context& node, hall_queue_handle queue,
                       hall_id id, std::shared_ptr<const hall_policy> policy) {
  return system.spawn<hall_actor>(&node, std::move(queue), id, std::move(policy));
}

}  // namespace greenroom
