#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "actors/coordinator/back_off.hpp"
#include "actors/coordinator/coordinator_news.hpp"
#include "core/ledger/outcome.hpp"
#include "messages/commands.hpp"

namespace greenroom {

struct allocator_call {
  allocator_rules rules;
  std::shared_ptr<const match_view> match;
};

/// What the coordinator wants carried out. Every command gets one outcome, and every call one
/// answer.
struct coordinator_output {
  std::vector<command> commands;
  std::vector<allocator_call> calls;
  std::vector<proposal> returned;  ///< They did not become matches.
};

/// Takes each proposal of this node's queues through its two phases, under a fresh match id: claim,
/// then commit or release. With no step between them, claim and commit go out together and share a
/// batch. The ledger runs the ready check, and says when a claim needs its server.
///
/// Proposals are held back, unclaimed, while their queue's allocator is busy or backed off from. So
/// their tickets stay free for other regions, and nobody accepts a match that cannot be played.
class coordinator {
public:
  /// Calls for one match whose outcome is unknown, or that met contention.
  static constexpr int most_tries = 3;

  void heard(const placement& present);
  void heard(const server_needs& needs);
  void propose(proposal proposed, local_time now);
  void settled(command asked, const outcome& result, local_time now);
  void answered(match_id match, allocation result, local_time now);

  /// Does what has become due. Call it after every input; it returns when to call it otherwise.
  [[nodiscard]] local_time step(local_time now);
  [[nodiscard]] coordinator_output take_output() { return std::exchange(output_, {}); }

private:
  /// One queue that this node owns.
  struct owned_queue {
    queue_assignment queue;
    const allocator_rules* allocator = nullptr;
    bool has_ready_check = false;
    bool has_servers_everywhere = false;

    back_off pace;
    std::deque<proposal> held;
    local_time held_until = not_due;
    std::size_t claims_in_flight = 0;
    std::deque<match_id> line;  ///< Claims that wait for a free call.
    std::size_t being_served = 0;
  };

  /// A claim on its way to a server, until the ledger has heard how that went.
  struct pending_allocation {
    enum class stage : std::uint8_t { in_line, calling, pausing, reporting };

    queue_id queue{};
    queue_epoch epoch{};
    std::shared_ptr<const match_view> match;
    bool may_have_server = false;
    bool is_idempotent = false;  ///< Its allocator gives the same server when it is asked again.
    local_time since{};          ///< Its first call.
    stage at = stage::in_line;
    bool is_wanted = true;
    int tries = 0;
  };

  [[nodiscard]] owned_queue* owned_queue_for(queue_id queue, queue_epoch epoch);
  void claim(const owned_queue& from, proposal proposed);
  void serve(owned_queue& at, local_time now);
  void return_held(owned_queue& at);
  void call(pending_allocation& wanted, const owned_queue& at);
  void finish(match_id match, pending_allocation& served, allocation result);
  void drop(match_id match);

  incarnation member_{};
  match_id last_match_{};
  std::map<queue_id, owned_queue> owned_queues_;
  std::map<match_id, pending_allocation> allocations_;
  std::set<std::pair<local_time, match_id>> pauses_;
  std::vector<commit_match> lost_commits_;  ///< To send again once this node is a member.
  coordinator_output output_;
};

}  // namespace greenroom
