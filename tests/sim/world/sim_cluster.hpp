#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "tests/sim/world/sim_world.hpp"

namespace greenroom {

/// A connection that a story keeps open.
struct sim_socket {
  sim_clients* node = nullptr;
  client_id id{};
  std::vector<client_view> pushes;
  std::vector<client_view> replies;
  bool is_closed = false;  ///< By the node.
  std::string player;      ///< If it has a player's own token.

  /// Does not wait for the reply.
  void send(api::operation operation);
  void hang_up() const { node->disconnect(id); }

  /// The states of the tickets that were pushed, in order.
  [[nodiscard]] std::vector<ticket_state> states_pushed() const;
};

/// A simulated cluster for tests that tell a story. It is ready when it has been constructed. A
/// helper that does not get what its name says throws, with what it got instead.
class sim_cluster {
public:
  struct options {
    std::size_t nodes = 3;
    std::size_t spare_machines = 0;
    std::uint64_t seed = 1;
    rulebook rules = duel_rules();
    snapshot_policy snapshots;
    double ticket_rate = 0;
    bool has_history = false;
  };

  class node_at {
  public:
    node_at(sim_cluster& cluster, std::size_t machine) : cluster_{cluster}, machine_{machine} {}

    /// Runs the cluster until the reply comes. A connection that closes is `unavailable`.
    client_view ask(api::operation operation);

    /// Makes a duel ticket that is named after its player, and returns that name.
    std::string enqueue(const std::string& player, double rating, duration lease = {});
    [[nodiscard]] sim_socket& connect();
    [[nodiscard]] bool is_ready();

  private:
    sim_cluster& cluster_;
    std::size_t machine_;
  };

  explicit sim_cluster(const options& wanted);

  /// One mode, `duel`, with `oldest_first` and otherwise the defaults, or the keys in `more`.
  [[nodiscard]] static rulebook duel_rules(const std::string& more = "");
  [[nodiscard]] static ticket_request duel_request(const std::string& player, double rating);

  [[nodiscard]] node_at node(std::size_t machine) { return {*this, machine}; }
  void run_for(moment span) { world.run_for(span); }
  void crash(std::size_t machine) { world.crash(machine); }

  /// Starts the machine's node if it has none, and waits until it is ready.
  void start(std::size_t machine);

  // These ask a running node, and wait for one that can answer.
  [[nodiscard]] ticket_view ticket(const std::string& id);
  [[nodiscard]] ticket_state state_of(const std::string& id) { return ticket(id).state; }
  [[nodiscard]] match_id match_of(const std::string& id);
  [[nodiscard]] cluster_view status();
  [[nodiscard]] std::size_t sequencer();
  [[nodiscard]] std::size_t owner_of(const std::string& mode);
  [[nodiscard]] client_view ask_any(const api::operation& operation);

private:
  std::deque<sim_socket> sockets_;

public:
  sim_world world;
};

/// The node's counts, with the size of each queue.
[[nodiscard]] std::map<std::string, std::uint64_t> counts_of(const cluster_view& cluster);

/// The refusal in a reply, or "" if it is none.
[[nodiscard]] std::string error_of(const client_view& reply);

}  // namespace greenroom
