#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "core/estimates/wait_estimates.hpp"
#include "core/ledger/ledger.hpp"
#include "tests/quality/checked_run.hpp"
#include "tests/quality/fairness.hpp"
#include "tests/quality/workloads.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

constexpr double worst_factor = 1.5;
/// No player tells waits below this apart, and a ratio of two of them means nothing.
constexpr double shortest_wait = 1;
/// An estimator that seldom answers must not pass.
constexpr double least_share_told = 0.7;

/// In seconds. A ticket that expires has waited for ever.
struct kind_tally {
  std::vector<double> told;
  std::vector<double> waited;  ///< By those who were told.
  double tickets = 0;
};

double median_of(std::vector<double> values) {
  if (values.empty()) return HUGE_VAL;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Asks for each ticket's estimate as it is made, as its reply would.
class estimate_audit {
public:
  estimate_audit(const trace& arrivals, bool swings)
      : last_{arrivals.rows.back().time - arrivals.rows.front().time}, swings_{swings} {}

  void follow(const ledger& copy, const ledger_changes& changes) {
    estimates_.follow(copy, changes);
    for (const ticket_serial serial : changes.tickets) {
      const ticket_summary ticket = *copy.summary_of(serial);
      // Before that there is nothing to go by, and after it the arrivals stop.
      constexpr duration margin = 5min;
      if (ticket.created < cluster_time{margin} || ticket.created > last_ - margin) continue;
      if (!has_ended(ticket.state)) {
        told_.try_emplace(serial, estimates_.of_ticket(copy, serial));
      } else {
        count(ticket, told_.extract(serial).mapped(), copy.now() - ticket.created);
      }
    }
  }

  std::map<std::string, kind_tally> by_kind;

private:
  void count(const ticket_summary& ticket, std::optional<duration> told, duration waited) {
    const std::vector<player_request> players = ticket.body.unpack().players;
    std::string kind = players.size() > 1            ? fmt::format("party of {}", players.size())
                       : players[0].roles.size() > 1 ? "solo, two roles"
                       : players[0].roles.empty()    ? "solo"
                                                     : "solo " + players[0].roles[0];
    const bool is_busy = ticket.created.time_since_epoch() % swing_period < swing_period / 2;
    if (swings_) kind += is_busy ? ", busy half" : ", quiet half";
    kind_tally& tally = by_kind[kind];
    ++tally.tickets;
    if (!told) return;
    tally.told.push_back(to_seconds(*told));
    tally.waited.push_back(ticket.state == ticket_state::matched ? to_seconds(waited) : HUGE_VAL);
  }

  cluster_time last_;
  bool swings_;
  wait_estimates estimates_;
  std::map<ticket_serial, std::optional<duration>> told_;
};

struct estimate_case {
  std::string name;
  trace arrivals;
  std::string_view keys;
  bool swings = false;
};

std::vector<estimate_case> estimate_cases(std::size_t tickets, std::uint64_t seed) {
  const team_workload starved{.per_second = 6, .damage_share = 0.56, .tank_share = 12.0 / 44};
  return {
      {"1v1, steady", duel_trace({2}, tickets, seed), ""},
      {"1v1, swinging", duel_trace({2, rating_shape::broad, true}, tickets, seed), "", true},
      {"5v5, steady", roles_trace({5}, tickets, seed), roles_keys},
      {"5v5, swinging", roles_trace({5, rating_shape::broad, true}, tickets, seed), roles_keys,
       true},
      {"5v5, 12% tanks", team_trace(starved, tickets, seed), roles_keys},
      {"5v5, 65% damage", team_trace({.has_parties = true, .damage_share = 0.65}, tickets, seed),
       roles_keys},
  };
}

}  // namespace

bool measure_estimates(std::uint64_t seeds, std::size_t tickets) {
  text_table table{{"trace", "seed", "tickets", "given one", "median estimate (s)",
                    "median wait (s)", "factor", "met"}};
  bool all_met = true;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    for (auto& [name, arrivals, keys, swings] : estimate_cases(tickets, seed)) {
      estimate_audit audit{arrivals, swings};
      run(std::move(arrivals), keys,
          {.on_changes = std::bind_front(&estimate_audit::follow, &audit)});
      for (const auto& [kind, tally] : audit.by_kind) {
        const double told = median_of(tally.told);
        const double waited = median_of(tally.waited);
        const double ratio = std::max(told, shortest_wait) / std::max(waited, shortest_wait);
        const double factor = std::max(ratio, 1 / ratio);
        const double share = static_cast<double>(tally.told.size()) / tally.tickets;
        const bool met = factor <= worst_factor && share >= least_share_told;
        all_met = all_met && met;
        table.add({name, fmt::to_string(seed), kind, fmt::format("{:.0f}%", 100 * share),
                   fmt::format("{:.1f}", told), fmt::format("{:.1f}", waited),
                   fmt::format("{:.2f}", factor), met ? "yes" : "NO"});
      }
    }
  }
  fmt::print("Expected waits, against the waits that followed\n\n{}\n", table.to_string());
  return all_met;
}

}  // namespace greenroom
