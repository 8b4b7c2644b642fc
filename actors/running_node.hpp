#pragma once

#include <memory>

#include "actors/node_setup.hpp"

namespace caf {
class actor_system;
}

namespace greenroom {

/// One node's actors, from their start until this is destroyed. The network calls in through the
/// two listeners.
class running_node final : public link_listener, public client_listener {
public:
  /// Runs the actors on threads of their own, which the destructor joins.
  explicit running_node(node_setup setup);
  /// Runs them in a system that the caller drives. Before destroying the node, the caller must
  /// `stop` it and run the system until it is idle.
  running_node(node_setup setup, caf::actor_system& system);
  ~running_node() override;

  /// For a node that is about to stop: if it leaves no other to carry on, it writes a snapshot, so
  /// that the next start has little to replay. Then, or at once, it calls `done` from any thread.
  void save_if_last(std::function<void()> done);

  void stop();

  void received(link_side side, link_id link, link_frame frame) override;
  void closed(link_side side, link_id link, link_end how) override;
  void called(std::vector<client_call> calls) override;
  void gone(client_id client) override;

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace greenroom
