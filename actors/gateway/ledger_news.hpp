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

struct cluster_query {};

/// Answered with an `explain_view` that has a blank for each queue. The queues' owners are asked,
/// and each sends a `queue_answer` with this number.
struct explain_query {
  std::string ticket;
  std::uint64_t number = 0;
};

using ledger_query = std::variant<subject, ticket_serial, match_id, hall_id, cluster_query,
                                  explain_query, api::read_events, api::export_ratings,
                                  api::read_rules, api::read_quality, api::read_overview>;

struct write_answer {
  client_view view;
  bool is_new = false;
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
  std::vector<client_view> reads;
  std::vector<client_view> changes;    ///< Tickets, matches and halls.
  std::optional<event_id> last_event;  ///< If the feed has grown.
  /// The node has joined anew. It may have missed changes, and the leases it kept have restarted.
  bool rejoined = false;

  [[nodiscard]] bool empty() const {
    return !status && writes.empty() && reads.empty() && changes.empty() && !last_event &&
           !rejoined;
  }
};

}  // namespace greenroom
