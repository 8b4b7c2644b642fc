#include <algorithm>

#include "core/ledger/ledger.hpp"

namespace greenroom {

outcome ledger::run(const renew_lease& asked, incarnation sender) {
  if (state_.leases.find(asked.ticket) == nullptr) return refuse(refusal::unknown_ticket);
  renew(asked.ticket, sender, asked.keep);
  return {.subject = asked.ticket};
}

void ledger::open_lease(ticket_serial serial, duration length) {
  lease_record& lease = state_.leases.insert(serial, {.length = length});
  reschedule(deadline::kind::lease, serial, lease.due, now() + length);
}

void ledger::renew(ticket_serial serial, incarnation node, bool keep) {
  lease_record& lease = state_.leases.edit(serial);
  std::erase(lease.keepers, node);
  if (keep) lease.keepers.push_back(node);
  reschedule(deadline::kind::lease, serial, lease.due,
             lease.keepers.empty() ? now() + lease.length : never);
}

void ledger::close_lease(ticket_serial serial) {
  if (state_.leases.find(serial) == nullptr) return;
  reschedule(deadline::kind::lease, serial, state_.leases.edit(serial).due, never);
  state_.leases.erase(serial);
}

void ledger::restart_leases_kept_by(incarnation node) {
  for (auto serial = state_.leases.after({}); serial; serial = state_.leases.after(*serial)) {
    if (std::ranges::count(state_.leases.at(*serial).keepers, node) > 0) {
      renew(*serial, node, false);
    }
  }
}

}  // namespace greenroom
