#pragma once

// What the gateway asks of its node's ledger, and what it hears back.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "actors/ports/clients.hpp"
#include "core/rules_in_force.hpp"

namespace greenroom {

/// Answered with the ticket if the request has made one already, and otherwise with its party, or
/// with nothing if it names none.
struct before_admission {
  ticket_request request;
};

/// Answered with an `erasure_view`.
struct erasure_of {
  std::string player;
};

/// A client's query, or the gateway's own look at what is watched. An `explain_ticket` is answered
/// with a blank for each queue, whose owner then sends a `queue_answer`.
using ledger_query = std::variant<api::query, ticket_serial, match_id, hall_id, party_serial,
                                  before_admission, erasure_of>;

/// Whether any of the gateway's clients follows one of these, or is about to.
struct followed_kinds {
  bool players = false;
  bool matches = false;
};

struct write_answer {
  client_view view;
  bool is_new = false;
  /// Set where a hall has to rule: on the first answer, which shows nothing, and on the last.
  hall_request_id request{};
};

struct node_status {
  /// The rules in force while the node can answer truthfully; otherwise null.
  std::shared_ptr<const rules_in_force> rules;
  bool linked = false;       ///< A member, with the sequencer on its link at this moment.
  bool dispensable = false;  ///< It has no work that another node could take.
  bool journal_is_full = false;
  std::string trouble;  ///< Why it is not linked, or cannot answer.

  bool operator==(const node_status&) const = default;
};

/// Answers come in the order of asking, and are no older than any change that was sent before.
struct ledger_news {
  std::optional<node_status> status;
  std::vector<write_answer> writes;
  std::vector<write_answer> decided;   ///< Last answers, in any order.
  std::vector<std::string> presences;  ///< Players who have got a lease, and had none.
  std::vector<client_view> reads;
  std::vector<client_view> changes;    ///< Tickets, matches, halls and parties.
  std::optional<event_id> last_event;  ///< If the feed has grown.
  /// The node has joined anew, or there has been an outage. It may have missed changes, and has to
  /// say again which leases it keeps.
  bool rejoined = false;

  [[nodiscard]] bool empty() const {
    return !status && writes.empty() && decided.empty() && presences.empty() && reads.empty() &&
           changes.empty() && !last_event && !rejoined;
  }
};

}  // namespace greenroom
