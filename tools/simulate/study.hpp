#pragma once

// One trace under several sets of rules: a configuration, perhaps a second, and perhaps a sweep.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/simulate/headlines.hpp"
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

/// One mode under one configuration, or at one value of a sweep.
struct trial {
  std::string name;
  const mode_headline* figures = nullptr;  ///< Null if no ticket counts under the mode.
};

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
  std::vector<std::string> warnings;  ///< Sentences, which every form of output shows.

  /// Those that any run has a ticket in.
  [[nodiscard]] std::set<std::string> modes() const;

  /// Both point into the study.
  [[nodiscard]] std::vector<trial> configurations_in(const std::string& mode) const;
  [[nodiscard]] std::vector<trial> sweep_in(const std::string& mode) const;
};

/// Fits the trace to every set of rules, and gives the sweep's, in order. Throws `input_error`.
[[nodiscard]] rules_sweep prepare_study(const study_plan& plan, trace& arrivals);

[[nodiscard]] study run_study(const study_plan& plan, const rules_sweep& sweep,
                              const trace& arrivals);

/// The first run's summary, with `compared`, `sweep` and `warnings`. Ends in a newline.
[[nodiscard]] std::string study_as_json(const study& done);

}  // namespace greenroom
