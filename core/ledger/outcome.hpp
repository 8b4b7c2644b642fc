#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "messages/events.hpp"
#include "messages/ids.hpp"
#include "messages/refusal.hpp"

namespace greenroom {

/// How one command went.
struct outcome {
  /// What the command was about or, in a refusal, what stood in its way. A `hall_request_id` says
  /// that its hall has yet to rule, and that a `decided_request` follows.
  using subject_id = std::variant<std::monostate, ticket_serial, match_id, hall_id, party_serial,
                                  hall_request_id, queue_id>;

  std::optional<refusal> refused;
  subject_id subject;
  bool is_new = false;       ///< The command made its subject, rather than repeating one that did.
  std::uint16_t player = 0;  ///< Which of a new ticket's players a refusal is about.
};

[[nodiscard]] inline outcome refuse(refusal why, outcome::subject_id culprit = {}) {
  return {.refused = why, .subject = culprit};
}

/// One outcome for each command of a submission that the ledger took.
struct submission_outcomes {
  incarnation sender{};
  std::vector<outcome> outcomes;
};

struct addressed_event {
  queue_id queue{};
  queue_event event;
};

/// How a command went that had to wait for its hall.
struct decided_request {
  hall_request_id id{};
  incarnation sender{};
  command asked;
  outcome result;
  std::optional<hall_objection> objection;  ///< If it was the hall that refused.
};

/// What has changed in the ledger since it was last asked.
struct ledger_changes {
  std::vector<addressed_event> events;  ///< In order.
  // Those whose version rose and that still exist, each once.
  std::vector<ticket_serial> tickets;
  std::vector<match_id> matches;
  std::vector<hall_id> halls;  ///< One that has ended exists, with no members, until forgotten.
  std::vector<party_serial> parties;  ///< The same holds.
  std::vector<decided_request> decided;
  std::vector<std::string> presences;  ///< Players who have got a lease, and had none.
  std::vector<match_id> server_needs;  ///< Claims that have begun or ceased to await a server.
  std::vector<event_id> acts;          ///< Of operators and backends.
  bool follows_outage = false;
  bool placement = false;  ///< Members, owners, rules or the key seed.
};

}  // namespace greenroom
