#pragma once

#include <map>
#include <optional>
#include <random>
#include <vector>

#include "actors/node_context.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {

/// The queue actors that the ledger has placed on this node. It starts and stops them, fills a new
/// one from the ledger, and passes each its events. It keeps the coordinator told of them.
class hosted_queues {
public:
  hosted_queues(caf::actor_system& system, const node_context& node, std::uint64_t seed)
      : system_{system}, node_{node}, random_{seed} {}

  /// Runs exactly the queues that `owner` has, each at its epoch. Zero has none. A queue that
  /// starts is filled from the ledger, so its share of the batch's `events`, which may be of older
  /// rules, is taken out.
  void follow_placement(const ledger& copy, incarnation owner,
                        std::vector<addressed_event>& events);
  void stop_all();

  /// Passes on a batch's events, and its time to the queues that asked to be woken.
  void deliver(cluster_time now, std::vector<addressed_event> events);

  /// Tells the coordinator of those claims, among the ones that changed, that are these queues'.
  void pass_on_server_needs(const ledger& copy, const std::vector<match_id>& changed) const;

  /// Tells new queues of some more of the tickets that were there before them, oldest first.
  void fill_slice(const ledger& copy);
  [[nodiscard]] bool is_filling() const { return filled_to_.has_value(); }

  void wake_at(const mail::wake_queue& wish);
  /// The earliest time that a queue wants to hear of.
  [[nodiscard]] cluster_time next_due() const;

  /// Keeps a question for `pass_on_questions`. With too many, the oldest goes unanswered.
  void hold(const queue_question& asked);
  /// Asks the queues each question whose asker had seen no more than `copy` has. Returns those of
  /// them whose queue is not here.
  [[nodiscard]] std::vector<queue_question> pass_on_questions(const ledger& copy);

  [[nodiscard]] bool empty() const { return queues_.empty(); }

private:
  struct hosted {
    queue_epoch epoch{};
    queue_handle actor;
    cluster_time due = never;
    bool filling = true;
  };

  caf::actor_system& system_;
  const node_context& node_;
  std::mt19937_64 random_;  ///< For the ids of matches and public halls.
  std::map<queue_id, hosted> queues_;
  std::optional<ticket_serial> filled_to_;
  std::multimap<journal_position, queue_question> questions_;
};

}  // namespace greenroom
