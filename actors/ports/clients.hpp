#pragma once

// What clients ask of the gateway and what it tells them, apart from any transport or encoding.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/rules_in_force.hpp"
#include "messages/commands.hpp"
#include "messages/explanation.hpp"
#include "messages/views.hpp"

namespace greenroom {

struct overview;
struct quality_report;

/// One client connection. Never reused.
enum class client_id : std::uint64_t {};

/// Something that can be read and followed, by the id that clients know.
struct subject {
  enum class kind : std::uint8_t { ticket, player, match, hall, party };
  kind is{};
  std::string id;

  auto operator<=>(const subject&) const = default;
};

namespace api {

/// The gateway makes an id for a request that has none, and gives a party's its players.
struct create_ticket {
  ticket_request request;
  bool follow = false;  ///< Push the ticket's changes to this client.
  /// With a player's token: those that the player chose, and the token does not sign.
  std::vector<std::string> unsigned_attributes;
};

/// Joins the party that has `code`. Without one it makes a party, and an id if that is empty too.
struct enter_party {
  std::string id;
  std::string code;  ///< As typed.
  player_request player;
  std::vector<std::string> unsigned_attributes;  ///< As for a ticket.
  duration lease{};
  bool follow = false;
};

/// With `after_version`, a long poll: answered once the version is higher, or after `wait`.
struct read {
  subject what;
  std::optional<std::uint32_t> after_version;
  duration wait{};
  bool renews = true;  ///< The leases of what it shows. A long poll always keeps them.
};

/// Answered like a read. The current state is then pushed, and every later one. For a player,
/// those are the states of their tickets. A party's tickets are pushed beside the party.
struct follow {
  subject what;
};

struct unfollow {
  subject what;
};

struct explain_ticket {
  std::string id;
  std::uint64_t number = 0;  ///< The gateway sets it, to know the queues' answers by.
};

/// The events after a cursor. If there are none, it waits up to `wait` for some.
struct read_events {
  std::optional<feed_cursor> after;  ///< Left out: from the oldest that is kept.
  bool from_now = false;             ///< In place of `after`.
  std::uint32_t limit = 1000;
  duration wait{};
  bool is_compact = false;  ///< For whoever writes the reply.
};

struct export_ratings {
  std::string mode;
  std::uint64_t after = 0;  ///< The `next` of the page before.
  std::uint32_t limit = 1000;
};

/// The live tickets of some queues, oldest first.
struct list_tickets {
  std::string mode;    ///< Empty for all.
  std::string region;  ///< The same.
  duration older_than{};
  ticket_serial after{};  ///< The `next` of the page before.
  std::uint32_t limit = 100;
};

/// A player's past, from history.
struct read_history {
  std::string player;
  calendar_time since{};
  std::optional<std::uint64_t> before;  ///< The `next` of the page before.
  std::uint32_t limit = 50;             ///< Of tickets.
};

struct read_queues {};

struct read_rules {};

struct read_quality {};

/// For the dashboard and the metrics.
struct read_overview {
  std::optional<cluster_time> history_after;  ///< Left out: no history.
  std::optional<queue_id> queue;              ///< Whose own matches are wanted.
};

struct read_cluster {};

/// Answered at once, whatever the state of the cluster.
struct read_health {};

/// The node takes no more tickets, and gives up its queues and the sequencer's job if another node
/// can have them. Answered at once, like `read_health`. Safe to repeat.
struct drain {};

/// What the ledger answers from its present state. `actors/gateway/answers.cpp` looks each one up.
using query = std::variant<read, follow, unfollow, explain_ticket, read_events, export_ratings,
                           read_rules, read_quality, read_overview, read_cluster, list_tickets,
                           read_queues, read_history>;

/// A `command` is answered with a view of its outcome's subject, or else with a `nothing_view`.
using operation = std::variant<create_ticket, enter_party, command, query, read_health, drain>;

}  // namespace api

/// Which calls a node refuses first when too many wait.
enum class call_priority : std::uint8_t {
  new_ticket,
  normal,
  urgent  ///< Cancels, accepts, results and the like, which end work, and what an operator needs.
};

/// Gets exactly one reply, unless its client goes first.
struct client_call {
  client_id client{};
  std::uint64_t number = 0;  ///< The caller's own; the reply carries it.
  api::operation operation;
  /// Set for a player's own token: what this player has no part in is `forbidden`, and the attempt
  /// changes nothing, not even a lease.
  std::string player;
  call_priority priority = call_priority::normal;
};

struct health_view {
  bool ready = false;  ///< Caught up, able to write and not draining.
  bool draining = false;
  bool drained = false;  ///< Draining, and the process can stop without holding anything up.
  std::string message;   ///< Why it is not ready.
};

struct explain_view {
  ticket_view ticket;
  std::vector<explanation> queues;  ///< Empty once it has ended.
  std::vector<event_view> story;    ///< Its events that the feed still has, without their `ticket`.
  cluster_time now{};
  std::shared_ptr<const ticket_request> request;  ///< As its mode reads it.
  queue_list queues_to_ask;                       ///< One for each of `queues`, or none.
};

struct rules_view {
  std::shared_ptr<const rules_in_force> rules;
};

struct quality_view {
  std::shared_ptr<const quality_report> report;
};

struct overview_view {
  std::shared_ptr<const overview> seen;
};

/// The reply to a call that has nothing to show.
struct nothing_view {};

using client_view = std::variant<error_view, ticket_view, player_view, match_view, hall_view,
                                 explain_view, cluster_view, health_view, nothing_view, feed_view,
                                 ratings_view, rules_view, quality_view, overview_view, party_view,
                                 queues_view, tickets_view, history_view, erasure_view>;

/// A reply, or a push of a ticket, match, hall or party. A push of an error says that this node can
/// keep the client up to date no more: close its connection, so that it follows again elsewhere.
struct delivery {
  client_id client{};
  std::optional<std::uint64_t> reply_to;  ///< Empty for a push.
  bool created = false;  ///< A ticket, a party or a wrong share code that is no repeat.
  client_view view;
};

/// The gateway's way out to its clients.
class clients {
public:
  virtual ~clients() = default;

  /// Keeps each client's deliveries in order, drops those for clients that have gone, and never
  /// blocks. Called from the actors' threads.
  virtual void deliver(std::vector<delivery> deliveries) = 0;
};

/// The clients' way in to the gateway. No call blocks, and any thread may make one.
class client_listener {
public:
  virtual ~client_listener() = default;
  virtual void called(std::vector<client_call> calls) = 0;
  /// Frees all that the client followed or waited for.
  virtual void gone(client_id client) = 0;
};

}  // namespace greenroom
