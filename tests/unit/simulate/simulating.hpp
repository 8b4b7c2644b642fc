#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "node/config/rules_file.hpp"
#include "tools/simulate/study.hpp"

namespace greenroom {

inline simulation_result simulate_text(const std::string& rules, const std::string& text,
                                       const simulation_hooks& hooks = {},
                                       const simulated_game& game = {}) {
  const rulebook book = parse_rules(rules, "rules");
  trace arrivals = parse_trace(text, "trace");
  fit_to_rules(arrivals, book);
  return simulate(book, arrivals, hooks, game);
}

inline study study_of(const std::vector<std::string>& configurations, const std::string& text,
                      const std::string& sweep = {}) {
  study_plan plan{.sweep = sweep, .game = game_of_ratings(1min), .for_report = true};
  plan.configurations.reserve(configurations.size());
  for (const std::string& rules : configurations) {
    plan.configurations.push_back(
        {fmt::format("<rules {}>", plan.configurations.size()), parse_rules(rules, "rules")});
  }
  trace arrivals = parse_trace(text, "<trace>");
  return run_study(plan, prepare_study(plan, arrivals), arrivals);
}

}  // namespace greenroom
