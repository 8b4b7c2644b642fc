#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/ledger/ledger_views.hpp"
#include "tools/simulate/simulation.hpp"

namespace greenroom {

/// Counts what became of each row of a simulation, and tells `on_ticket`. A ticket must be added
/// while the ledger still has it.
class outcome_book {
public:
  outcome_book(const ledger_views& ledger, const simulation_hooks& hooks)
      : ledger_{ledger}, hooks_{hooks} {}

  void refuse(const trace_row& row, std::string_view error, std::string_view message);
  void refuse(const trace_row& row, refusal by_ledger);

  void add_match(const std::string& mode, const lineup& players);
  /// Returns how long the ticket waited.
  duration add_matched(ticket_serial serial, const trace_row& row, const std::string& mode,
                       const lineup& players);
  /// The ticket may be live yet. `home` is the queue in whose quality figures it counts.
  void add_unmatched(ticket_serial serial, const trace_row& row, const queue_name& home,
                     bool is_past_the_end);

  [[nodiscard]] simulation_result finish();

private:
  /// A ticket that the ledger has ended, and that counts as still waiting.
  struct overstay {
    queue_name home;
    ticket_state state{};
  };

  void add(const simulated_ticket& ticket);

  const ledger_views& ledger_;
  const simulation_hooks& hooks_;
  simulation_summary summary_;
  std::vector<overstay> overstays_;
};

}  // namespace greenroom
