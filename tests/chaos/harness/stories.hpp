#pragma once

// Stories that the tests tell briefly, and scripts/reliability at full length.

#include <string>
#include <vector>

#include "tests/chaos/harness/chaos_cluster.hpp"

namespace greenroom {

/// A ticket with no partner, which has to keep its age through whatever happens.
class elder_ticket {
public:
  /// Returns once it has waited a second, which a fresh start of its clock could not hide.
  explicit elder_ticket(test_cluster& cluster);

  /// Checks, at every node, that it is waiting and older than at the last look.
  void check_age();

  /// Gives it a partner, checks that they meet, and returns how long it waited in all.
  duration finish();

private:
  test_cluster& cluster_;
  double waited_ = 0;
};

/// Stops each node in turn with SIGTERM, and starts it again.
void restart_one_by_one(chaos_cluster& cluster, elder_ticket& elder);

struct quorum_outage {
  std::vector<duration> refusals;  ///< How long each took.
  duration until_next_match{};     ///< From the start of the member that restores the quorum.
};

/// Kills two members, and meanwhile checks that every node refuses writes and reads with a hint.
quorum_outage go_without_quorum(chaos_cluster& cluster, duration length);

/// Checks that no promise was broken, in a run that had something to show.
chaos_verdict expect_promises_kept(chaos_cluster& cluster);

/// GREENROOM_SEED, or else `usual`.
[[nodiscard]] std::uint64_t chaos_seed(std::uint64_t usual);

}  // namespace greenroom
