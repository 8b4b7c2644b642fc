#pragma once

// What the ledger reports to a queue. Every node works these out from the batches, so they never
// cross a link.

#include <variant>
#include <vector>

#include "messages/ticket.hpp"

namespace greenroom {

/// A match that one of a ticket's players was in, in a mode with `avoid_rematch`.
struct meeting {
  match_id match{};
  std::uint16_t team = 0;
  cluster_time at{};
};

/// A ticket waits in the queue: it is new, was released, or was there before the queue's owner.
/// It may be reported again while it waits.
struct ticket_waiting {
  ticket_serial serial{};
  ticket_body body;
  cluster_time since{};    ///< When it was created. Nothing resets this.
  cluster_time expires{};  ///< When the queue should drop it, with a reason.
  std::vector<meeting> met;
};

/// A ticket waits no more: it was claimed, was seated or has ended. The queue may not know it.
struct ticket_left {
  ticket_serial serial{};
};

using queue_event = std::variant<ticket_waiting, ticket_left>;

}  // namespace greenroom
