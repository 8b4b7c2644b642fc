#pragma once

// What gateways, queues and coordinators ask of the ledger. `core/ledger/ledger.hpp` says what each
// one does when it is repeated, late or refused.

#include <string>
#include <variant>
#include <vector>

#include "messages/lineup.hpp"
#include "messages/rules.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

/// Changes nothing, but makes a batch, and so tells its sender the time.
struct pass_time {
  bool operator==(const pass_time&) const = default;
  MSGPACK_DEFINE()
};

/// Offers the rules of a node's configuration file.
struct load_rules {
  rulebook rules;
  bool replace = false;  ///< Otherwise they only seed a journal that has none.

  bool operator==(const load_rules&) const = default;
  MSGPACK_DEFINE(rules, replace)
};

struct create_ticket {
  ticket_body body;
  std::uint32_t rules_version = 0;  ///< Of the rules that chose the queues.
  std::vector<queue_id> queues;
  duration timeout{};
  duration lease{};  ///< Zero for none.

  bool operator==(const create_ticket&) const = default;
  MSGPACK_DEFINE(body, rules_version, queues, timeout, lease)
};

struct cancel_ticket {
  std::string id;

  bool operator==(const cancel_ticket&) const = default;
  MSGPACK_DEFINE(id)
};

/// Starts a ticket's lease anew.
struct renew_lease {
  ticket_serial ticket{};
  bool keep = false;  ///< The sending node has a watcher, so the lease stands until it says not.

  bool operator==(const renew_lease&) const = default;
  MSGPACK_DEFINE(ticket, keep)
};

/// A queue gives up on a ticket, and says why: its time has run out, or the queue's rules are new
/// and cannot serve it.
struct drop_ticket {
  queue_id queue{};
  queue_epoch epoch{};
  ticket_serial ticket{};
  end_reason reason;

  bool operator==(const drop_ticket&) const = default;
  MSGPACK_DEFINE(queue, epoch, ticket, reason)
};

struct claim_tickets {
  match_id match{};
  proposal proposed;
  duration hold{};  ///< How long the claim stands without a commit.

  bool operator==(const claim_tickets&) const = default;
  MSGPACK_DEFINE(match, proposed, hold)
};

struct commit_match {
  match_id match{};

  bool operator==(const commit_match&) const = default;
  MSGPACK_DEFINE(match)
};

struct release_claim {
  match_id match{};

  bool operator==(const release_claim&) const = default;
  MSGPACK_DEFINE(match)
};

using command = std::variant<pass_time, load_rules, create_ticket, cancel_ticket, renew_lease,
                             drop_ticket, claim_tickets, commit_match, release_claim>;

}  // namespace greenroom
