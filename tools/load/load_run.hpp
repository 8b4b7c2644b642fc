#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/ticket.hpp"
#include "tools/load/ticket_audit.hpp"
#include "tools/load/time_spread.hpp"

namespace greenroom {

/// A ticket, and when to send it, counted from the start of a run.
struct planned_ticket {
  std::chrono::microseconds at{};
  ticket_request request;  ///< The run gives it an id of its own.
};

struct load_plan {
  std::vector<std::string> urls;
  std::string token;
  std::string ca;  ///< Who signed the nodes' certificates. Empty trusts the system's authorities.
  /// The tickets in order of time, and then nothing.
  std::function<std::optional<planned_ticket>()> next_ticket;
  /// Whether a ticket is due at its time, or else as soon as a socket has room for it.
  bool is_paced = true;
  /// Whether they differ so little that, if one is turned away as a bad request, all would be.
  bool all_alike = false;
  /// Whether a ticket that a node sheds is sent again after its Retry-After, or counted as refused.
  bool insists = true;
  std::size_t sockets = 64;
  /// While every socket has this many requests open, tickets that are due wait their turn.
  std::size_t in_flight = 16;
  /// How long tickets may still wait after the last one is answered.
  duration grace = 2s;
  /// How long the cluster may go without answering.
  duration patience = 60s;

  /// Called often. Once it returns false, no more tickets are sent and the run winds up.
  std::function<bool(const audit_counts&)> carry_on = [](const audit_counts&) { return true; };
  /// Hears of each ticket's end, once.
  std::function<void(const client::ticket&)> ended = [](const client::ticket&) {};
};

struct load_outcome {
  struct refusals {
    std::uint64_t count = 0;
    std::string first_message;
  };

  audit_counts counts;
  std::map<std::string, refusals> refused;  ///< By error.
  std::uint64_t repeats = 0;                ///< Creates that were sent again.
  std::uint64_t matched_in_grace = 0;
  /// From the first ticket until the last was answered.
  std::chrono::duration<double> elapsed{};
  time_spread replies;  ///< From when a ticket was due to its answer.
  /// In a paced run: from when the last ticket of a match was due until all had heard of it.
  time_spread pushes;
  time_spread waits;    ///< Of matched tickets, on the cluster's clock.
  std::string failure;  ///< Why the run was cut short, if the cluster stopped answering.
};

/// A random word, to keep one run's ids apart from another's. It is short, so that an id fits in
/// a string without an allocation.
[[nodiscard]] std::string new_run_name();

/// Sends the tickets, follows each to its end, and cancels those that outlast the grace. Throws
/// `cluster_unreachable` if no node ever answers.
[[nodiscard]] load_outcome run_load(const load_plan& plan);

}  // namespace greenroom
