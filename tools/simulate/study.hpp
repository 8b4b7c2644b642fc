#pragma once

// One trace under several sets of rules: a configuration, perhaps a second, and perhaps a sweep.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/simulate/run_record.hpp"
#include "tools/simulate/simulation.hpp"
#include "tools/simulate/sweep.hpp"

namespace greenroom {

struct named_rules {
  std::string name;
  rulebook book;
};

struct study_plan {
  std::vector<named_rules> configurations;  ///< One or two.
  std::string sweep;                        ///< Of the first, as `plan_sweep` reads it, or empty.
  simulated_game game;
  bool for_report = false;                               ///< Fills in each run's `records`.
  std::function<void(const simulated_match&)> on_match;  ///< Under the first configuration.
  std::function<void(double share_done)> on_progress;
};

/// The figures that runs are compared by.
struct mode_headline {
  std::size_t tickets = 0;
  std::size_t matches = 0;
  std::size_t refused = 0;
  double expired_share = 0;
  std::optional<sample_figures> wait;
  std::optional<sample_figures> rating_gap;
  std::optional<sample_figures> team_gap;
};

using headlines = std::map<std::string, mode_headline>;

struct study {
  struct run {
    named_rules rules;
    simulation_result result;
    headlines modes;
    std::map<std::string, mode_record> records;
  };

  struct sweep_point {
    std::string value;
    headlines modes;
  };

  std::string trace_name;
  std::size_t rows = 0;
  duration first_arrival{};
  duration last_arrival{};
  std::vector<run> runs;  ///< One for each configuration.
  std::string sweep_key;
  std::vector<sweep_point> sweep;

  /// Those that any run has a ticket in.
  [[nodiscard]] std::set<std::string> modes() const;
};

/// Fits the trace to every set of rules, and gives the sweep's. Throws `input_error`.
[[nodiscard]] rules_sweep prepare_study(const study_plan& plan, trace& arrivals);

[[nodiscard]] study run_study(const study_plan& plan, const rules_sweep& sweep,
                              const trace& arrivals);

/// Cells for a table, the headings first.
using table_rows = std::vector<std::vector<std::string>>;

/// A figure to a row, and a run to a column, with the change where there are two.
[[nodiscard]] table_rows comparison_rows(const study& done, const std::string& mode);
[[nodiscard]] table_rows sweep_rows(const study& done, const std::string& mode);

/// The tables of the comparison and of the sweep, each after an empty line.
[[nodiscard]] std::string trials_as_text(const study& done);

/// The first run's summary, with `compared` and `sweep`. Ends in a newline.
[[nodiscard]] std::string study_as_json(const study& done);

}  // namespace greenroom
