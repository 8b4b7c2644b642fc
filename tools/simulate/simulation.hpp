#pragma once

#include <functional>
#include <map>
#include <string>

#include "messages/rules.hpp"
#include "messages/views.hpp"
#include "tools/simulate/summary.hpp"
#include "tools/simulate/trace.hpp"

namespace greenroom {

class ledger;
struct ledger_changes;

struct simulated_match {
  duration time{};  ///< On the trace's clock.
  const match_view& match;
  std::map<ticket_serial, duration> waits;  ///< Of the tickets that have just been matched.
  bool is_backfill = false;                 ///< The match has been reported before.
};

/// A ticket that has ended.
struct simulated_ticket {
  const trace_row& row;
  const std::string& mode;  ///< That it played in, or else its first.
  const mode_rules& rules;  ///< Of that mode.
  ticket_state state{};
  duration waited{};
  const end_reason* reason = nullptr;  ///< Unless it was matched.
};

/// Any may be left empty.
struct simulation_hooks {
  std::function<void(const simulated_match&)> on_match;
  std::function<void(const simulated_ticket&)> on_ticket;
  std::function<void(const match_view& closed)> on_result;
  std::function<void(double share_done)> on_progress;
  std::function<void(const ledger&, const ledger_changes&)> on_changes;
};

/// Stands in for the game. Without one, no match gets a result.
struct simulated_game {
  duration length{};  ///< Cut short where the mode would close or forget the match before.
  std::function<match_result(const match_view&)> play;
};

/// Ranks the teams by lot, with the odds that Elo gives their mean ratings. Each such game draws
/// the same lots.
[[nodiscard]] simulated_game game_of_ratings(duration length);

/// Gives each row that lacks them an id and, where the rules have only one, a mode. Throws
/// `input_error`, naming the line, for a mode that the rules lack or a rating that is missing.
void fit_to_rules(trace& arrivals, const rulebook& book);

/// Runs a fitted trace through the ledger and the queues in virtual time, until every ticket has
/// ended. Leases are taken to be kept, every player accepts at once, and a server is there at once.
/// The same input gives the same result.
[[nodiscard]] simulation_result simulate(const rulebook& book, const trace& arrivals,
                                         const simulation_hooks& hooks = {},
                                         const simulated_game& game = {});

}  // namespace greenroom
