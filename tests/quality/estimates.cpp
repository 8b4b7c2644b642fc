#include <algorithm>
#include <cmath>
#include <functional>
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
/// A queue that has just opened has little to go by, and its lines are still growing.
constexpr double worst_factor_at_first = 2;
/// No player tells waits below this apart, and a ratio of two of them means nothing.
constexpr double shortest_wait = 1;
/// An estimator that seldom answers must not pass, nor one that answers those who will time out.
constexpr double least_share_told = 0.5;
constexpr double most_share_told_in_vain = 0.3;
/// The median of fewer is chance.
constexpr double least_tickets = 50;

constexpr duration warming_up = 30s;
constexpr duration first_minutes = 3min;
/// Those who come after that wait on when the arrivals have stopped.
constexpr duration winding_down = 5min;

/// In seconds.
struct kind_tally {
  std::vector<double> told;
  std::vector<double> waited;  ///< By those who were told.
  double tickets = 0;
  double expired = 0;

  void add(ticket_state end, std::optional<duration> estimate, duration wait) {
    ++tickets;
    expired += end == ticket_state::expired ? 1 : 0;
    if (!estimate) return;
    told.push_back(to_seconds(*estimate));
    waited.push_back(to_seconds(wait));
  }
};

using tally_by_kind = std::map<std::string, kind_tally>;

double median_of(std::vector<double> values) {
  if (values.empty()) return HUGE_VAL;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The times of a trace that are held to the target apart, for solo players.
enum class phases : std::uint8_t { whole, halves, start };

/// Asks for each ticket's estimate as it is made, as its reply would.
class estimate_audit {
public:
  estimate_audit(const trace& arrivals, phases apart, tally_by_kind& by_kind)
      : last_{arrivals.rows.back().time - arrivals.rows.front().time},
        phases_{apart},
        by_kind_{by_kind} {}

  void follow(const ledger& copy, const ledger_changes& changes) {
    estimates_.follow(copy, changes);
    for (const ticket_serial serial : changes.tickets) {
      const ticket_summary ticket = *copy.summary_of(serial);
      if (ticket.created < cluster_time{warming_up} || ticket.created > last_ - winding_down)
        continue;
      if (!has_ended(ticket.state)) {
        told_.try_emplace(serial, estimates_.of_ticket(copy, serial));
      } else {
        count(ticket, told_.extract(serial).mapped(), copy.now() - ticket.created);
      }
    }
  }

private:
  void count(const ticket_summary& ticket, std::optional<duration> told, duration waited) {
    const std::vector<player_request> players = ticket.body.unpack().players;
    std::string kind = players.size() == 1 ? "solo" : fmt::format("party of {}", players.size());
    const auto has_same_roles = [&](const player_request& one) {
      return one.roles == players[0].roles;
    };
    if (players[0].roles.size() == 1 && std::ranges::all_of(players, has_same_roles))
      kind += ", " + players[0].roles[0];
    by_kind_[kind].add(ticket.state, told, waited);

    // Errors in opposite directions would cancel out over a whole trace.
    if (players.size() > 1) return;
    const bool is_busy = ticket.created.time_since_epoch() % swing_period < swing_period / 2;
    if (phases_ == phases::halves)
      by_kind_[kind + (is_busy ? ", busy half" : ", quiet half")].add(ticket.state, told, waited);
    if (phases_ == phases::start && ticket.created < cluster_time{first_minutes}) {
      by_kind_[kind + ", first minutes"].add(ticket.state, told, waited);
    }
  }

  cluster_time last_;
  phases phases_;
  tally_by_kind& by_kind_;
  wait_estimates estimates_;
  std::map<ticket_serial, std::optional<duration>> told_;
};

struct estimate_case {
  std::string name;
  trace arrivals;
  std::string_view keys;
  phases apart = phases::whole;
};

std::vector<estimate_case> estimate_cases(std::size_t tickets, std::uint64_t seed) {
  const team_workload starved{.per_second = 6, .damage_share = 0.56, .tank_share = 12.0 / 44};
  return {
      {"1v1, steady", duel_trace({2}, tickets, seed), ""},
      {"1v1, swinging", duel_trace({2, rating_shape::broad, true}, tickets, seed), "",
       phases::halves},
      {"5v5, steady", roles_trace({5}, tickets, seed), roles_keys},
      {"5v5, swinging", roles_trace({5, rating_shape::broad, true}, tickets, seed), roles_keys,
       phases::halves},
      {"5v5, 12% tanks", team_trace(starved, tickets, seed), roles_keys, phases::start},
      {"5v5, 65% damage", team_trace({.has_parties = true, .damage_share = 0.65}, tickets, seed),
       roles_keys},
  };
}

}  // namespace

bool measure_estimates(std::uint64_t seeds, std::size_t tickets) {
  std::map<std::string, tally_by_kind> by_trace;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    for (auto& [name, arrivals, keys, apart] : estimate_cases(tickets, seed)) {
      estimate_audit audit{arrivals, apart, by_trace[name]};
      run(std::move(arrivals), keys,
          {.on_changes = std::bind_front(&estimate_audit::follow, &audit)});
    }
  }

  text_table table{{"trace", "tickets", "expired", "given one", "median estimate (s)",
                    "median wait (s)", "factor", "met"}};
  bool all_met = true;
  for (const auto& [name, by_kind] : by_trace) {
    for (const auto& [kind, tally] : by_kind) {
      if (tally.tickets < least_tickets * static_cast<double>(seeds)) continue;
      const double told = median_of(tally.told);
      const double waited = median_of(tally.waited);
      const double ratio = std::max(told, shortest_wait) / std::max(waited, shortest_wait);
      const double factor = std::max(ratio, 1 / ratio);
      const double worst = kind.ends_with("first minutes") ? worst_factor_at_first : worst_factor;
      const double share = static_cast<double>(tally.told.size()) / tally.tickets;
      const bool is_in_vain = 2 * tally.expired > tally.tickets;
      const bool met = is_in_vain ? share <= most_share_told_in_vain
                                  : factor <= worst && share >= least_share_told;
      all_met = all_met && met;
      table.add({name, kind, fmt::format("{:.0f}%", 100 * tally.expired / tally.tickets),
                 fmt::format("{:.0f}%", 100 * share), fmt::format("{:.1f}", told),
                 fmt::format("{:.1f}", waited), fmt::format("{:.2f}", factor), met ? "yes" : "NO"});
    }
  }
  fmt::print("Expected waits, against the waits that followed, over all seeds\n\n{}\n",
             table.to_string());
  return all_met;
}

}  // namespace greenroom
