#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "actors/mail.hpp"
#include "actors/node_setup.hpp"

namespace greenroom {

/// What a node's actors share. It does not change once they have been started, and outlives them.
struct node_context {
  /// A journal job or an allocator's call can outlive the node, so it finds its way back through
  /// this.
  struct return_address {
    std::mutex lock;
    const node_context* node = nullptr;

    template <class Handle, class Result>
    void deliver(Handle node_context::*to, Result result) {
      const std::scoped_lock held{lock};
      if (node != nullptr) tell(node->*to, mail::job_done<Result>{std::move(result)});
    }
  };

  node_setup setup;
  sequencer_handle sequencer;
  ledger_handle ledger;
  gateway_handle gateway;
  coordinator_handle coordinator;
  std::shared_ptr<return_address> address = std::make_shared<return_address>();
  /// The one thing here that changes: the weight of the calls in the gateway's mailbox.
  mutable std::atomic<std::size_t> unread_calls = 0;

  /// Runs `job(store)` on a worker, and mails its result to one of the actors above.
  template <class Store, class Handle, class Job>
  void run_job(store_worker<Store>& worker, Handle node_context::*to, Job job) const {
    worker.post([back = address, to, job = std::move(job)](Store& store) {
      return [back, to, result = job(store)]() mutable { back->deliver(to, std::move(result)); };
    });
  }
};

/// An actor whose death ends the node: the others could not keep the promises without it.
template <class Handle>
class node_actor : public basic_actor<Handle> {
protected:
  node_actor(caf::actor_config& config, const node_context* node, const std::string& role)
      : basic_actor<Handle>{config,
                            [node, role](const std::string& what) {
                              node->setup.fail("The " + role + " actor failed: " + what);
                            }},
        node_{*node} {}

  const node_context& node_;
};

/// A link between a node's ledger actor and its own sequencer actor is mail, with no socket.
inline constexpr std::uint64_t first_inner_link = std::uint64_t{1} << 63;

/// Sends on a link whose far end, if it is an inner one, is `inner_peer`.
template <class Handle>
void send_on_link(const node_context& node, const Handle& inner_peer, link_id link,
                  const link_frame& frame) {
  if (number_of(link) < first_inner_link) return node.setup.peers->send(link, frame);
  tell(inner_peer, mail::frame_received{link, frame});
}

template <class Handle>
void hang_up(const node_context& node, const Handle& inner_peer, link_id link) {
  if (number_of(link) < first_inner_link) return node.setup.peers->close(link);
  tell(inner_peer, mail::link_closed{link, link_end::lost});
}

[[nodiscard]] sequencer_handle spawn_sequencer(caf::actor_system& system, const node_context& node);
[[nodiscard]] ledger_handle spawn_ledger(caf::actor_system& system, const node_context& node);
[[nodiscard]] gateway_handle spawn_gateway(caf::actor_system& system, const node_context& node);
[[nodiscard]] coordinator_handle spawn_coordinator(caf::actor_system& system,
                                                   const node_context& node);
[[nodiscard]] queue_handle spawn_match_queue(caf::actor_system& system, const node_context& node,
                                             const queue_assignment& assignment);
[[nodiscard]] queue_handle spawn_hall_queue(caf::actor_system& system, const node_context& node,
                                            const queue_assignment& assignment, hall_id last_hall);

}  // namespace greenroom
