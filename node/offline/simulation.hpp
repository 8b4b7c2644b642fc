#pragma once

#include <functional>
#include <map>
#include <string>

#include "messages/rules.hpp"
#include "messages/views.hpp"
#include "node/offline/summary.hpp"
#include "node/offline/trace.hpp"

namespace greenroom {

struct simulated_match {
  duration time{};  ///< On the trace's clock.
  const match_view& match;
  std::map<ticket_serial, duration> waits;
};

/// Either may be left empty.
struct simulation_hooks {
  std::function<void(const simulated_match&)> on_match;
  std::function<void(double share_done)> on_progress;
};

/// Gives each row that lacks them an id and, where the rules have only one, a mode. Throws
/// `input_error`, naming the line, for a mode that the rules lack or a rating that is missing.
void fit_to_rules(trace& arrivals, const rulebook& book);

/// Runs a fitted trace through the ledger and the queues in virtual time, until every ticket has
/// ended. Leases are taken to be kept. The same input gives the same result.
[[nodiscard]] simulation_summary simulate(const rulebook& book, const trace& arrivals,
                                          const simulation_hooks& hooks = {});

}  // namespace greenroom
