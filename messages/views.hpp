#pragma once

// Copies of the ledger's state at one moment, as clients are told it. They stay within a process.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "messages/lineup.hpp"
#include "messages/refusal.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

enum class match_state : std::uint8_t { forming, playing, closed };

struct match_view {
  match_id id{};
  match_state state{};
  std::uint32_t version = 0;
  std::string mode;
  std::shared_ptr<const lineup> players;
  std::map<ticket_serial, ticket_body> tickets;  ///< For the seats' ids and data.
};

struct hall_view {
  struct member {
    std::string id;
    std::string idol;
    bool playing = false;  ///< Otherwise present.
  };

  hall_id id{};
  std::uint32_t version = 0;
  std::string mode;
  std::vector<member> members;  ///< Longest-standing first. None once the hall has ended.
  std::string code;             ///< Empty in a public hall, which has no master or round either.
  std::string master;
  std::uint32_t round = 0;
};

struct ticket_view {
  ticket_serial serial{};
  ticket_body body;
  ticket_state state{};
  std::uint32_t version = 0;
  duration waited{};
  bool leased = false;
  std::shared_ptr<const end_reason> reason;  ///< When cancelled or expired.
  std::shared_ptr<const match_view> match;   ///< From the claim on.
  std::shared_ptr<const hall_view> hall;     ///< While seated.
};

/// Any id names a player; one that the ledger has not heard of has neither ticket nor match.
struct player_view {
  std::string id;
  std::optional<ticket_view> ticket;  ///< The live one.
  std::shared_ptr<const match_view> last_match;
};

struct cluster_view {
  struct node {
    std::string name;
    std::string address;
    bool draining = false;
  };
  struct queue {
    std::string mode;
    std::string region;
    std::string node;
    std::uint64_t waiting = 0;
  };

  std::string sequencer;
  std::vector<node> nodes;
  std::vector<queue> queues;
  journal_position position = 0;
  /// The size of each table and index at the answering node. All are zero in a cluster at rest.
  std::map<std::string, std::uint64_t> counts;
};

/// A refusal as a client is told it.
struct error_view {
  refusal why{};
  std::string message;
  std::map<std::string, std::string> details;
};

}  // namespace greenroom
