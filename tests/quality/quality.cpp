// Measures how good the matches are, against the targets in docs/rules.md. scripts/quality runs it.

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "tests/quality/checked_run.hpp"
#include "tests/quality/clairvoyant/clairvoyant.hpp"
#include "tests/quality/fairness.hpp"
#include "tests/quality/workloads.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

constexpr std::string_view oldest_first_key = "strategy = 'oldest_first'";

struct quality_options {
  std::uint64_t seeds = 5;
  std::size_t tickets = 20'000;
  std::string trace;
  std::vector<std::string> tables{"duels", "roles", "fairness", "passed-over", "estimates"};
};

double clairvoyant_cost_of(const trace& arrivals) {
  std::vector<foreseen_arrival> foreseen;
  foreseen.reserve(arrivals.rows.size());
  for (const trace_row& row : arrivals.rows) {
    foreseen.push_back({to_seconds(row.time), row.request.players.front().rating.value()});
  }
  return clairvoyant_cost(foreseen);
}

bool measure_duels(const quality_options& options) {
  struct duel_case {
    std::string ratings;
    workload load;
    double target = 0;
  };
  const std::vector<duel_case> cases{
      {"broad", {0.2}, 1.25},
      {"broad", {2}, 1.33},
      {"broad", {20}, 1.42},
      {"narrow", {2, rating_shape::narrow}, 1.36},
      {"two humps", {2, rating_shape::two_humps}, 1.36},
      {"broad, rate swings", {2, rating_shape::broad, true}, 1.36},
      {"broad, rate swings", {3, rating_shape::broad, true}, 1.36},
  };
  text_table table{{"ratings", "arrivals a second", "clairvoyant cost", "oldest_first", "adaptive",
                    "its worst seed", "target", "met"}};
  bool all_met = true;
  for (const auto& [ratings, load, target] : cases) {
    std::vector<double> ideal;
    std::vector<double> oldest_first;
    std::vector<double> adaptive;
    for (std::uint64_t seed = 1; seed <= options.seeds; ++seed) {
      const trace arrivals = duel_trace(load, options.tickets, seed);
      ideal.push_back(clairvoyant_cost_of(arrivals));
      oldest_first.push_back(run(arrivals, oldest_first_key).cost / ideal.back());
      adaptive.push_back(run(arrivals, "").cost / ideal.back());
    }
    const double worst = figures_of(adaptive)->max;
    all_met = all_met && worst <= target;
    table.add({ratings, fmt::to_string(load.per_second),
               fmt::format("{:.1f}", figures_of(ideal)->mean),
               fmt::format("{:.3f}", figures_of(oldest_first)->mean),
               fmt::format("{:.3f}", figures_of(adaptive)->mean), fmt::format("{:.3f}", worst),
               fmt::to_string(target), worst <= target ? "yes" : "NO"});
  }
  fmt::print("1v1: a player's cost, as a multiple of the clairvoyant's\n\n{}\n", table.to_string());
  return all_met;
}

bool measure_roles(const quality_options& options) {
  constexpr workload load{20};
  constexpr double widest_median_gap = 5;
  constexpr double most_expired = 0.01;
  text_table table{{"seed", "oldest_first cost", "adaptive cost", "mean wait (s)", "mean gap",
                    "median team gap", "expired", "met"}};
  bool all_met = true;
  for (std::uint64_t seed = 1; seed <= options.seeds; ++seed) {
    const trace arrivals = roles_trace(load, options.tickets, seed);
    const double rival = run(arrivals, fmt::format("{}\n{}", roles_keys, oldest_first_key)).cost;
    const auto [cost, summary] = run(arrivals, roles_keys);
    const double team_gap = figures_of(summary.team_gaps).value().p50;
    const bool met =
        cost < rival && team_gap < widest_median_gap && summary.expired_share() < most_expired;
    all_met = all_met && met;
    table.add({fmt::to_string(seed), fmt::format("{:.1f}", rival), fmt::format("{:.1f}", cost),
               fmt::format("{:.1f}", figures_of(summary.waits)->mean),
               fmt::format("{:.1f}", figures_of(summary.gaps)->mean),
               fmt::format("{:.1f}", team_gap),
               fmt::format("{:.2f}%", 100 * summary.expired_share()), met ? "yes" : "NO"});
  }
  fmt::print("5v5 with roles and parties, 20 tickets a second\n\n{}\n", table.to_string());
  return all_met;
}

void measure_trace(const std::string& file) {
  const trace arrivals = read_trace(file);
  const double oldest_first = run(arrivals, oldest_first_key).cost;
  fmt::print("oldest_first {:.2f}\nadaptive {:.2f}\nclairvoyant {:.2f}\n", oldest_first,
             run(arrivals, "").cost, clairvoyant_cost_of(arrivals));
}

int measure(int argc, char** argv) {
  quality_options options;
  CLI::App app{"Measures match quality. Fails if a target is missed.", "scripts/quality"};
  app.add_option("--seeds", options.seeds, "Traces for each row")->check(CLI::PositiveNumber);
  app.add_option("--tickets", options.tickets, "In each trace")->check(CLI::Range(100, 10'000'000));
  app.add_option("--trace", options.trace, "Instead, print the costs for this 1v1 trace");
  app.add_option("tables", options.tables, "Those to print")
      ->check(CLI::IsMember(std::vector{options.tables}))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  if (!options.trace.empty()) {
    measure_trace(options.trace);
    return 0;
  }
  bool all_met = true;
  for (const std::string& table : options.tables) {
    if (table == "duels") all_met &= measure_duels(options);
    if (table == "roles") all_met &= measure_roles(options);
    if (table == "fairness") all_met &= measure_fairness(options.seeds, options.tickets);
    if (table == "passed-over") all_met &= measure_passing_over(options.seeds);
    if (table == "estimates") all_met &= measure_estimates(options.seeds, options.tickets);
  }
  return all_met ? 0 : 1;
}

}  // namespace
}  // namespace greenroom

int main(int argc, char** argv) {
  try {
    return greenroom::measure(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "quality: %s\n", error.what());
    return 1;
  }
}
