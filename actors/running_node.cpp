#include "actors/running_node.hpp"

#include <algorithm>
#include <optional>
#include <thread>
#include <utility>

#include <caf/actor_system_config.hpp>

#include "actors/gateway/call_limits.hpp"
#include "actors/node_context.hpp"

namespace greenroom {

struct running_node::parts {
  caf::actor_system_config config;
  std::optional<caf::actor_system> own_system;
  node_context node;

  void start(node_setup setup, caf::actor_system& system) {
    node.setup = std::move(setup);
    node.address->node = &node;
    node.sequencer = spawn_sequencer(system, node);
    node.coordinator = spawn_coordinator(system, node);
    node.gateway = spawn_gateway(system, node);
    node.ledger = spawn_ledger(system, node);
    tell(node.ledger, mail::wake{});
  }

  template <class Mail>
  void tell_end_of(link_side side, Mail letter) const {
    if (side == link_side::dialled) return tell(node.ledger, std::move(letter));
    tell(node.sequencer, std::move(letter));
  }
};

running_node::running_node(node_setup setup) : parts_{std::make_unique<parts>()} {
  // CAF's default scheduler polls while idle, and lets two busy actors starve a third.
  constexpr int messages_per_turn = 100;
  parts_->config.set("scheduler.policy", caf::atom("sharing"));
  parts_->config.set("scheduler.max-throughput", messages_per_turn);
  // It would start at least four workers, which on fewer cores only displace each other.
  parts_->config.set("scheduler.max-threads", std::max(2U, std::thread::hardware_concurrency()));
  parts_->start(std::move(setup), parts_->own_system.emplace(parts_->config));
}

running_node::running_node(node_setup setup, caf::actor_system& system)
    : parts_{std::make_unique<parts>()} {
  parts_->start(std::move(setup), system);
}

running_node::~running_node() {
  if (!parts_->own_system) return;
  stop();
  parts_->own_system->await_all_actors_done();
}

void running_node::save_if_last(std::function<void()> done) {
  tell(parts_->node.ledger, mail::save_if_last{std::move(done)});
}

void running_node::stop() {
  const node_context& node = parts_->node;
  {
    const std::scoped_lock held{node.address->lock};
    node.address->node = nullptr;
  }
  stop_actor(node.gateway);
  stop_actor(node.coordinator);
  stop_actor(node.ledger);
  stop_actor(node.sequencer);
}

void running_node::received(link_side side, link_id link, link_frame frame) {
  parts_->tell_end_of(side, mail::frame_received{link, std::move(frame)});
}

void running_node::closed(link_side side, link_id link, link_end how) {
  parts_->tell_end_of(side, mail::link_closed{link, how});
}

void running_node::called(std::vector<client_call> calls) {
  // A mailbox has no bound of its own.
  const node_context& node = parts_->node;
  std::vector<delivery> refusals;
  const std::size_t weight = refuse_excess(calls, node.unread_calls, refusals);
  node.unread_calls += weight;
  tell(node.gateway, mail::calls_received{std::move(calls), weight});
  if (!refusals.empty()) node.setup.callers->deliver(std::move(refusals));
}

void running_node::gone(client_id client) {
  tell(parts_->node.gateway, mail::client_gone{client});
}

}  // namespace greenroom
