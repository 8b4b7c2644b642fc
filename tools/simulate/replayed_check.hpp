#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tools/simulate/trace.hpp"

namespace greenroom {

/// A ticket that is offered a match, with what is left of its row's `ready_check_took`.
struct offered_ticket {
  ticket_serial serial{};
  check_answer answer{};
  std::optional<duration>* took = nullptr;
};

/// How one ready check goes.
struct replayed_check {
  std::vector<ticket_serial> accept_at_once;
  duration length{};
  std::optional<ticket_serial> last;  ///< Answers after `length`. Without one, the check runs out.
  bool last_accepts = false;

  [[nodiscard]] bool passes_at_once() const { return !last && length == duration::zero(); }
};

/// A ticket that declined, or was silent, does so at the first check that it gets to: other rules
/// make other matches, and this keeps the number of such tickets. A check that all accept takes as
/// long as its oldest ticket's did. If that is beyond `limit`, that ticket alone is too late, and
/// the others' `took` is cleared, since a recording cannot tell which of them was the slow one.
[[nodiscard]] replayed_check replay_check(std::span<const offered_ticket> tickets, duration limit);

}  // namespace greenroom
