#include "tools/simulate/replayed_check.hpp"

#include <algorithm>

namespace greenroom {

replayed_check replay_check(std::span<const offered_ticket> tickets, duration limit) {
  replayed_check check{.length = limit};
  const offered_ticket* timed = nullptr;
  for (const offered_ticket& ticket : tickets) {
    const duration took = ticket.took->value_or(duration::zero());
    if (ticket.answer == check_answer::accepted) {
      check.accept_at_once.push_back(ticket.serial);
      if (*ticket.took && (timed == nullptr || ticket.serial < timed->serial)) timed = &ticket;
    } else if (ticket.answer == check_answer::declined && took < check.length) {
      check.length = took;
      check.last = ticket.serial;
    }
  }
  if (check.accept_at_once.size() < tickets.size()) return check;

  check.length = timed == nullptr ? duration::zero() : std::min(timed->took->value(), limit);
  if (timed == nullptr || check.length == duration::zero()) return check;
  std::erase(check.accept_at_once, timed->serial);
  if (check.length < limit) {
    check.last = timed->serial;
    check.last_accepts = true;
  } else {
    for (const offered_ticket& ticket : tickets) ticket.took->reset();
  }
  return check;
}

}  // namespace greenroom
