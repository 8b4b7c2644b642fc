#include "tests/quality/fairness.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <cmath>

#include "tests/quality/checked_run.hpp"
#include "tests/quality/workloads.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

/// A team's oldest ticket, largest party, best player and total rating. More is an advantage.
using advantages = std::array<double, 4>;

advantages advantages_of(const team_lineup& team) {
  advantages most{-HUGE_VAL, 0, -HUGE_VAL, 0};
  for (const seat& taken : team.seats) {
    most[0] = std::max(most[0], -static_cast<double>(number_of(taken.ticket)));
    most[1] = std::max(most[1], taken.player + 1.0);
    most[2] = std::max(most[2], taken.rating.value());
    most[3] += taken.rating.value();
  }
  return most;
}

struct side_tally {
  advantages first_has{};
  advantages either_has{};
  double matches = 0;
  double lopsided = 0;  ///< The largest parties differ by three or more.

  void add(const lineup& match) {
    const advantages first = advantages_of(match.teams.at(0));
    const advantages second = advantages_of(match.teams.at(1));
    for (std::size_t i = 0; i < first.size(); ++i) {
      first_has.at(i) += first.at(i) > second.at(i) ? 1 : 0;
      either_has.at(i) += first.at(i) != second.at(i) ? 1 : 0;
    }
    ++matches;
    lopsided += std::abs(first[1] - second[1]) >= 3 ? 1 : 0;
  }
};

struct team_case {
  std::string name;
  team_workload load;
  /// For those that have targets: the mean wait that release 0.1.0 gives, in seconds.
  std::optional<double> first_release_wait;
};

std::string as_percent(double share) {
  return fmt::format("{:.2f}%", 100 * share);
}

}  // namespace

bool measure_fairness(std::uint64_t seeds, std::size_t tickets) {
  const std::vector<team_case> cases{
      {"parties", {.has_parties = true}, 14.4},
      {"parties of unlike friends", {.has_parties = true, .friends_differ = true}, 14.8},
      {"parties, 2% outliers", {.has_parties = true, .outlier_share = 0.02}},
      {"parties, 65% damage", {.has_parties = true, .damage_share = 0.65}},
  };
  text_table teams{
      {"tickets", "seed", "parties differ by 3", "mean wait (s)", "mean gap", "expired", "met"}};
  text_table sides{{"seed", "older ticket", "larger party", "best player", "higher mean", "met"}};
  bool all_met = true;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    side_tally of_seed;
    for (const auto& [name, load, first_release_wait] : cases) {
      side_tally tally;
      const auto count = [&](const simulated_match& made) {
        tally.add(*made.match.players);
        of_seed.add(*made.match.players);
      };
      const mode_summary summary =
          run(team_trace(load, tickets, seed), load.damage_share > 0 ? roles_keys : "team_size = 5",
              {count})
              .summary;
      const double wait = figures_of(summary.waits).value().mean;
      const bool met = !first_release_wait ||
                       (tally.lopsided < 0.03 * tally.matches &&
                        wait <= 1.25 * *first_release_wait && summary.expired_share() < 0.01);
      all_met = all_met && met;
      teams.add({name, fmt::to_string(seed), as_percent(tally.lopsided / tally.matches),
                 fmt::format("{:.2f}", wait),
                 fmt::format("{:.1f}", figures_of(summary.gaps).value().mean),
                 as_percent(summary.expired_share()),
                 !first_release_wait ? ""
                 : met               ? "yes"
                                     : "NO"});
    }
    std::vector<std::string> cells{fmt::to_string(seed)};
    bool is_even = true;
    for (std::size_t i = 0; i < of_seed.first_has.size(); ++i) {
      const double share = of_seed.first_has.at(i) / of_seed.either_has.at(i);
      is_even = is_even && std::abs(share - 0.5) <= 0.03;
      cells.push_back(as_percent(share));
    }
    cells.emplace_back(is_even ? "yes" : "NO");
    sides.add(cells);
    all_met = all_met && is_even;
  }
  fmt::print("5v5, 5 tickets a second\n\n{}\nIn those matches, how often team 1 has the\n\n{}\n",
             teams.to_string(), sides.to_string());
  return all_met;
}

}  // namespace greenroom
