#include "tools/simulate/study.hpp"

#include "node/system/input_error.hpp"
#include "tools/simulate/warnings.hpp"

namespace greenroom {
namespace {

trial trial_in(const std::string& name, const headlines& modes, const std::string& mode) {
  const auto found = modes.find(mode);
  return {name, found == modes.end() ? nullptr : &found->second};
}

}  // namespace

std::set<std::string> study::modes() const {
  std::set<std::string> names;
  for (const run& each : runs) {
    for (const auto& [name, figures] : each.modes) names.insert(name);
  }
  for (const sweep_point& point : sweep) {
    for (const auto& [name, figures] : point.modes) names.insert(name);
  }
  return names;
}

std::vector<trial> study::configurations_in(const std::string& mode) const {
  std::vector<trial> trials;
  trials.reserve(runs.size());
  for (const run& each : runs) trials.push_back(trial_in(each.rules.name, each.modes, mode));
  return trials;
}

std::vector<trial> study::sweep_in(const std::string& mode) const {
  std::vector<trial> trials;
  trials.reserve(sweep.size());
  for (const sweep_point& point : sweep) trials.push_back(trial_in(point.value, point.modes, mode));
  return trials;
}

rules_sweep prepare_study(const study_plan& plan, trace& arrivals) {
  const auto fit_under = [&](const std::string& name, const rulebook& book) {
    try {
      fit_to_rules(arrivals, book);
    } catch (const input_error& error) {
      throw input_error{"with " + name + ", " + error.what()};
    }
  };
  const rulebook& first = plan.configurations.front().book;
  fit_to_rules(arrivals, first);
  if (plan.configurations.size() > 1) {
    fit_under(plan.configurations.back().name, plan.configurations.back().book);
  }
  if (plan.sweep.empty()) return {};

  std::set<std::string> modes;
  for (const trace_row& row : arrivals.rows) {
    modes.insert(row.request.mode);
    for (const std::string& further : row.request.also) {
      if (first.modes.contains(further)) modes.insert(further);
    }
  }
  rules_sweep sweep = plan_sweep(first, modes, plan.sweep);
  sweep.sort();
  for (const rules_sweep::step& step : sweep.steps) {
    fit_under(sweep.key + " at " + step.value, step.book);
  }
  return sweep;
}

study run_study(const study_plan& plan, const rules_sweep& sweep, const trace& arrivals) {
  study done{.trace_name = arrivals.name,
             .rows = arrivals.rows.size(),
             .first_arrival = arrivals.rows.front().time,
             .last_arrival = arrivals.rows.back().time,
             .sweep_key = sweep.key};
  double finished = 0;
  const auto run = [&](const rulebook& book, simulation_hooks hooks) {
    const auto runs = static_cast<double>(plan.configurations.size() + sweep.steps.size());
    if (plan.on_progress) {
      hooks.on_progress = [&](double share) { plan.on_progress((finished + share) / runs); };
    }
    // Each run gets a copy of the game, and so the same lots.
    simulation_result result = simulate(book, arrivals, hooks, simulated_game{plan.game});
    ++finished;
    return result;
  };

  done.runs.reserve(plan.configurations.size());
  for (const named_rules& rules : plan.configurations) {
    study::run& each = done.runs.emplace_back(study::run{.rules = rules});
    const bool tells_matches = plan.on_match && done.runs.size() == 1;
    simulation_hooks hooks;
    if (tells_matches || plan.for_report) {
      hooks.on_match = [&](const simulated_match& made) {
        if (tells_matches) plan.on_match(made);
        if (plan.for_report) each.records[made.match.mode].add(made);
      };
    }
    if (plan.for_report) {
      hooks.on_ticket = [&](const simulated_ticket& ended) { each.records[ended.mode].add(ended); };
    }
    each.result = run(rules.book, std::move(hooks));
    each.modes = headlines_of(each.result.modes);
  }
  done.sweep.reserve(sweep.steps.size());
  for (const rules_sweep::step& step : sweep.steps) {
    done.sweep.push_back({step.value, headlines_of(run(step.book, {}).modes)});
  }
  done.warnings = warnings_of(done, arrivals);
  return done;
}

}  // namespace greenroom
