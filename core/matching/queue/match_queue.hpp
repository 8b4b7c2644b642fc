#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/rules_in_force.hpp"
#include "messages/commands.hpp"
#include "messages/events.hpp"
#include "messages/explanation.hpp"

namespace greenroom {

/// What a search wants done.
struct queue_decisions {
  std::vector<proposal> proposals;
  std::vector<drop_ticket> drops;
};

/// The waiting tickets of one mode in one region, and the search for matches among them. In a mode
/// with backfill, the free seats of the region's running matches come first.
/// The same calls in the same order give the same decisions. Time never runs backwards.
class match_queue {
public:
  explicit match_queue(const queue_assignment& assignment);
  match_queue(match_queue&&) noexcept;
  match_queue& operator=(match_queue&&) noexcept;
  ~match_queue();

  /// Takes the ledger's word on a ticket, or on a match with seats to fill.
  void follow(const queue_event& event, cluster_time now);

  /// Does a bounded amount of searching. Tickets that it proposes or drops are set aside until the
  /// ledger says that they left, or the proposal is `refused`.
  [[nodiscard]] queue_decisions search(cluster_time now);

  /// Returns to the index those of a proposal's tickets that still wait. The events that explain
  /// the refusal have been followed already.
  void refused(const proposal& proposed);

  /// When `search` next has work, if no event comes first. A time that has passed means at once.
  [[nodiscard]] cluster_time next_due() const;

  /// Empty if the ticket does not wait here. The work is bounded.
  [[nodiscard]] std::optional<explanation> explain(ticket_serial ticket, cluster_time now) const;

private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace greenroom
