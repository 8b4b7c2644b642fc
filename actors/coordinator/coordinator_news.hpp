#pragma once

// What the coordinator hears from its node's ledger, and from allocators.

#include <memory>
#include <vector>

#include "actors/ports/allocators.hpp"
#include "core/rules_in_force.hpp"

namespace greenroom {

/// This node's place in the cluster. It comes before any proposal of the queues that it names.
struct placement {
  incarnation member{};  ///< Zero while the node is none.
  std::vector<queue_assignment> queues;
  std::uint64_t entropy = 0;  ///< For a new member's `id_run_start`.
};

/// Changes to which claims of this node's queues await a server.
struct server_needs {
  struct need {
    queue_id queue{};
    std::shared_ptr<const match_view> match;
    bool is_inherited = false;  ///< Another coordinator may have begun on it.
  };

  std::vector<need> begun;
  std::vector<match_id> ceased;
};

struct allocator_answer {
  match_id match{};
  allocation result;
};

}  // namespace greenroom
