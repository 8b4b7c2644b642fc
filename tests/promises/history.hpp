#pragma once

// What clients saw in one run, simulated or real. The checkers read nothing else.
//
// A workload gives each ticket an id of its own, follows every acknowledged ticket until it has
// seen it end, and has finished asking about a ticket before its retention is over.

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "messages/groups.hpp"
#include "messages/rules.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

/// On the one clock that all the clients of a run share, from its start.
using moment = std::chrono::microseconds;

struct seen_player {
  std::string id;
  std::string ticket;
  std::optional<double> rating;
  std::string role;
  std::string idol;

  bool operator==(const seen_player&) const = default;
};

struct seen_team {
  std::string name;
  std::uint16_t bots = 0;
  std::vector<seen_player> players;

  bool operator==(const seen_team&) const = default;
};

struct seen_match {
  std::string id;
  std::string mode;
  std::string region;
  attribute_map attributes;
  std::vector<seen_team> teams;
  std::string server;  ///< Its id, if it has one.
  std::vector<seen_player> spectators;
  std::string settings;

  [[nodiscard]] std::vector<seen_player> everybody() const {
    std::vector<seen_player> all = spectators;
    for (const seen_team& team : teams)
      all.insert(all.end(), team.players.begin(), team.players.end());
    return all;
  }

  bool operator==(const seen_match&) const = default;
};

struct seen_hall {
  struct member {
    std::string id;
    std::string idol;
    member_state state{};
    bool ready = false;
    std::string team;

    bool operator==(const member&) const = default;
  };

  std::string id;
  std::uint32_t version = 0;
  std::string mode;
  std::vector<member> members;
  std::string code;
  std::string master;
  std::uint32_t round = 0;
  std::string settings;
  bool locked = false;

  bool operator==(const seen_hall&) const = default;
};

struct seen_ticket {
  ticket_state state{};
  std::uint32_t version = 0;
  duration waited{};
  bool created = false;             ///< The reply was a 201.
  std::string reason;               ///< Its code.
  std::optional<seen_match> match;  ///< Once it is matched.
  std::optional<seen_hall> hall;    ///< While it is seated.
  std::string offered;              ///< The match's id, during a ready check.
  bool has_early_address = false;   ///< It showed a server before it was matched.
};

struct seen_error {
  std::string error;   ///< Such as "player_busy" or "unavailable".
  std::string ticket;  ///< `details.ticket_id`, if there is one.
  std::string player;  ///< The same for `details.player_id`.
};

/// The connection was lost, or the client gave up.
struct no_answer {};

/// One request about a ticket with its reply, or one push.
struct exchange_seen {
  enum class kind : std::uint8_t { create, cancel, read, push };

  kind is{};
  std::string ticket;
  moment asked{};  ///< No later than the request left. Zero for a push.
  moment answered{};
  std::variant<no_answer, seen_ticket, seen_error> answer;
  /// The node ran, and the client could reach it, throughout a request that was no long poll.
  bool node_was_up = false;
  moment lost_by_clock{};  ///< Meanwhile. A node can only time a request by its own clock.
};

/// A read, a change, a removal or a start that a hall answered.
struct hall_exchange {
  std::string hall;
  std::uint32_t round = 0;  ///< Of a start.
  moment asked{};
  moment answered{};
  std::variant<seen_hall, seen_match> answer;
};

/// A master's bar of a player, which the hall acknowledged.
struct hall_bar {
  std::string hall;
  std::string player;
  moment answered{};
};

struct seen_party {
  std::string id;
  std::uint32_t version = 0;
  std::vector<std::string> members;  ///< None once it has ended.
  std::string code;
  std::string leader;
  std::string ticket;  ///< The live one, if any.

  bool operator==(const seen_party&) const = default;
};

/// A reply that showed a party to one of its members, or a push.
struct party_sighting {
  moment asked{};  ///< Zero for a push.
  moment answered{};
  seen_party party;
};

/// An answer to a ready check that was sent.
struct answer_sent {
  std::string ticket;
  std::string player;
  std::string match;
  bool accept = false;
  bool is_acknowledged = false;
};

struct seen_event {
  std::uint64_t number = 0;
  std::string type;
  std::string ticket;
  std::string match;
  std::string player;
  std::string server;
  duration time{};                   ///< On the cluster's clock.
  std::string by;                    ///< Of an act.
  std::vector<std::string> modes;    ///< Of a ban, a queue, a ticket's match, or else a ticket.
  std::string region;                ///< Of a queue or a match.
  std::vector<std::string> players;  ///< Of a ticket.
  duration length{};                 ///< Of a ban.
  std::string reason;                ///< Why its ticket has ended.
};

/// A match as its game server was told it, in the reply to one request.
struct match_exchange {
  enum class kind : std::uint8_t { read, leave, stop_backfill, result };

  kind is{};
  moment asked{};
  moment answered{};
  seen_match match;
  std::vector<std::string> rated;  ///< Whom its result changed the rating of.
};

/// What one of a ticket's queues said of it.
struct seen_explanation {
  std::string ticket;
  bool is_live = false;
  duration waited{};
  std::string mode;  ///< Empty if the explanation had no queue.
  std::string summary;
  std::optional<double> window;
  std::string first_mode;  ///< Whose timeout the ticket has.
};

/// One line of the queue screen.
struct seen_queue {
  std::string mode;
  bool is_open = false;
  std::optional<duration> expected_wait;
};

/// What a studio's backend and servers saw. A workload that has them reads the whole event feed.
struct studio_history {
  std::vector<seen_event> events;  ///< In the order read.
  std::map<std::string, std::string>
      allocated_to;  ///< The match, by server, as the allocator has it.
  std::vector<match_exchange> exchanges;
  std::map<std::string, std::uint32_t> games_of;        ///< By player, in all modes, at the end.
  std::map<std::string, ticket_request> party_tickets;  ///< By id, with their players.
  /// The type of the event that each acknowledged act must have left, with its player or mode.
  std::set<std::pair<std::string, std::string>> acts;
  /// Each match with a player whom its server meant to name as a leaver.
  std::set<std::pair<std::string, std::string>> leavers;
  std::vector<seen_explanation> explanations;
  std::vector<seen_queue> queue_screens;
};

/// Rules that came into force at some time from `offered` to `confirmed`.
struct rules_era {
  rulebook rules;
  moment offered{};
  moment confirmed{};
};

struct history {
  std::vector<rules_era> rules;  ///< Oldest first.
  /// By id, for every create that was sent. A party's has its players once it is known to exist.
  std::map<std::string, ticket_request> requests;
  std::vector<exchange_seen> exchanges;  ///< In any order.

  /// Tickets that suit each other, made while one node could reach the journal.
  std::set<std::string> must_match;

  /// Each node's counts and queue sizes, by node, after the load stopped and retention passed.
  std::map<std::string, std::map<std::string, std::uint64_t>> final_counts;

  std::vector<hall_exchange> hall_exchanges;
  std::vector<hall_bar> hall_bars;
  /// By player, all the idols that they have asked for since they were seated.
  std::map<std::string, std::set<std::string>> changed_idols;
  std::vector<party_sighting> party_sightings;
  /// Each player with the id of a party that they have asked to make, or the code of one to join.
  std::set<std::pair<std::string, std::string>> party_entries;
  std::vector<answer_sent> answers;
  std::optional<studio_history> studio;
};

}  // namespace greenroom
