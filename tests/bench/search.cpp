// The rows of docs/performance.md that are about searching, as lines of `name value`. Times are CPU
// time of one thread. With arguments, it runs only the rows whose names start with one of them.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>

#include <fmt/format.h>

#include "core/invariant.hpp"
#include "core/ledger/ledger.hpp"
#include "core/matching/queue/match_queue.hpp"
#include "core/matching/tickets/admission.hpp"
#include "node/config/rules_file.hpp"
#include "tests/quality/workloads.hpp"
#include "tools/simulate/simulation.hpp"

namespace greenroom {
namespace {

constexpr std::string_view five_a_side = "roles = { tank = 1, damage = 3, support = 1 }";

constexpr double wanted_share = 0.95;

double cpu_seconds() {
  constexpr double nanoseconds = 1e9;
  timespec spent{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
  return static_cast<double>(spent.tv_sec) + static_cast<double>(spent.tv_nsec) / nanoseconds;
}

template <class Work>
double cpu_seconds_of(Work work) {
  const double start = cpu_seconds();
  work();
  return cpu_seconds() - start;
}

void print_row(std::string_view name, double value) {
  fmt::print("{} {:.{}f}\n", name, value, value < 100 ? 3 : 0);
  std::fflush(stdout);
}

rulebook rules_with(std::string_view keys) {
  return parse_rules(fmt::format("max_waiting = 2000000\n[modes.game]\n{}", keys), "rules");
}

/// Returns the players matched for each second of CPU.
double simulated_rate(std::string_view keys, trace arrivals) {
  const rulebook book = rules_with(keys);
  fit_to_rules(arrivals, book);
  std::size_t players = 0;
  const auto count = [&](const simulated_ticket& ended) {
    if (ended.state == ticket_state::matched) players += ended.row.request.players.size();
  };
  const double spent =
      cpu_seconds_of([&] { std::ignore = simulate(book, arrivals, {.on_ticket = count}); });
  return static_cast<double>(players) / spent;
}

/// A ledger and one queue, as a node has them.
class lone_queue {
public:
  explicit lone_queue(std::string_view keys) : book_{rules_with(keys)}, queue_{start()} {}

  /// The queue hears of them at the next `search`.
  void create(std::span<const trace_row> rows) {
    for (const trace_row& row : rows) {
      auto admitted = door_.admit(ledger_.rules(), row.request);
      invariant(ledger_.apply(std::get<create_ticket>(std::move(admitted))).is_new, "it is taken");
    }
  }

  void advance(cluster_time time) { ledger_.advance(std::max(time, ledger_.now())); }

  /// The queue follows the ledger and searches once, and the ledger commits what it proposes.
  void search() {
    const ledger_changes changes = ledger_.take_changes();
    for (const addressed_event& told : changes.events) queue_.follow(told.event, now());
    queue_decisions decided = queue_.search(now());
    invariant(decided.drops.empty(), "no ticket waits until it expires");
    for (proposal& proposed : decided.proposals) {
      const auto id = mint<match_id>(incarnation{1}, ++minted_);
      matched += proposed.players.tickets().size();
      invariant(!ledger_.apply(claim_tickets{id, std::move(proposed), 10s}).refused &&
                    !ledger_.apply(commit_match{id}).refused,
                "a lone queue's matches are committed");
    }
  }

  /// Searches until the queue has nothing more to do now, or `is_done`.
  void settle(const std::function<bool()>& is_done = {}) {
    do {
      search();
    } while (next_due() <= now() && !(is_done && is_done()));
  }

  /// The seconds of CPU that the ledger takes over new rules.
  double change_rules(std::string_view keys) {
    const load_rules changed{rules_with(keys), true};
    return cpu_seconds_of([&] { ledger_.apply(changed); });
  }

  [[nodiscard]] trace fitted(trace arrivals) const {
    fit_to_rules(arrivals, book_);
    return arrivals;
  }
  [[nodiscard]] cluster_time now() const { return ledger_.now(); }
  [[nodiscard]] cluster_time next_due() const { return queue_.next_due(); }

  std::size_t matched = 0;

private:
  queue_assignment start() {
    ledger_.apply(batch{.position = 1, .member_changes = {take_over{{node_token{1}, "bench"}}}});
    ledger_.apply(load_rules{book_});
    return ledger_.assignment(ledger_.rules()->queues.begin()->second);
  }

  rulebook book_;
  ledger ledger_;
  admission door_;
  match_queue queue_;
  std::uint64_t minted_ = 0;
};

/// From when a queue first hears of tickets that wait in the ledger until most are matched there.
/// The cluster's clock follows the CPU's, and time in which the queue chooses to wait counts too.
void measure_cold(std::string_view name, std::string_view keys, trace arrivals) {
  lone_queue node{keys};
  arrivals = node.fitted(std::move(arrivals));
  node.create(arrivals.rows);
  double spent = 0;
  while (static_cast<double>(node.matched) <
         wanted_share * static_cast<double>(arrivals.rows.size())) {
    if (spent > 0) spent = std::max(spent, to_seconds(node.next_due().time_since_epoch()));
    spent += cpu_seconds_of([&] {
      node.advance(cluster_time{from_seconds(spent)});
      node.search();
    });
  }
  print_row(fmt::format("{}_seconds", name), spent);
}

/// Microseconds of CPU for each ticket.
double cost_per_ticket(std::string_view keys, trace arrivals) {
  const rulebook book = rules_with(keys);
  fit_to_rules(arrivals, book);
  const double spent = cpu_seconds_of([&] { std::ignore = simulate(book, arrivals); });
  return 1e6 * spent / static_cast<double>(arrivals.rows.size());
}

/// From when the last `few` tickets come, among the others who wait, until they are matched.
double seconds_behind_crowd(std::string_view keys, trace arrivals, std::size_t few) {
  lone_queue node{keys};
  arrivals = node.fitted(std::move(arrivals));
  const std::span<const trace_row> rows = arrivals.rows;
  node.create(rows.first(rows.size() - few));
  node.settle();
  invariant(node.matched == 0, "the crowd makes no match");
  node.create(rows.last(few));
  const double spent = cpu_seconds_of([&] { node.settle([&] { return node.matched > 0; }); });
  invariant(node.matched > 0, "the few are matched at once");
  return spent;
}

double seconds_behind_own_maps(std::size_t crowd) {
  trace arrivals = team_trace({}, crowd + 4, 1);
  for (trace_row& row : arrivals.rows) {
    row.request.attributes["maps"] = static_cast<double>(std::min(row.line, crowd + 1));
  }
  return seconds_behind_crowd("team_size = 2\nwindow = false\noverlap = ['maps']",
                              std::move(arrivals), 4);
}

/// The crowd has a few tanks, and all of its supports are rated far from the rest.
double seconds_behind_starved(std::size_t crowd) {
  trace arrivals = team_trace({.has_parties = true, .damage_share = 0.9}, 2 * crowd, 1);
  std::erase_if(arrivals.rows, [](const trace_row& row) { return row.request.players.size() > 3; });
  arrivals.rows.resize(crowd);
  for (trace_row& row : arrivals.rows) {
    const auto is_support = [](const player_request& one) { return one.roles[0] == "support"; };
    if (std::ranges::none_of(row.request.players, is_support)) continue;
    row.request.players = {{.id = row.request.players[0].id, .rating = 5000, .roles = {"support"}}};
  }
  for (int team = 0; team < 2; ++team) {
    for (const char* role : {"tank", "damage", "damage", "damage", "support"}) {
      const std::string id = fmt::format("late{}", arrivals.rows.size());
      arrivals.rows.push_back(
          {.request = {.players = {{.id = id, .rating = 1500, .roles = {role}}}}});
    }
  }
  return seconds_behind_crowd(five_a_side, std::move(arrivals), 10);
}

double seconds_to_change_rules(std::size_t retained) {
  lone_queue node{"window = false"};
  node.create(node.fitted(duel_trace({}, retained, 1)).rows);
  node.settle();
  return node.change_rules("window = false\ntimeout = '1m'");
}

void measure(std::span<char* const> asked) {
  constexpr workload steady{20};
  constexpr std::size_t cold_pool = 100'000;
  const auto wanted = [&](std::string_view name) {
    return asked.empty() ||
           std::ranges::any_of(asked, [&](const char* start) { return name.starts_with(start); });
  };
  const auto rate = [&](std::string_view name, std::string_view keys, const auto& make_trace) {
    if (wanted(name)) print_row(name, simulated_rate(keys, make_trace()));
  };
  rate("simulate_duel_tickets_per_second", "", [&] { return duel_trace(steady, 500'000, 1); });
  rate("simulate_teams_players_per_second", five_a_side,
       [&] { return roles_trace(steady, 100'000, 1); });
  const auto row = [&](std::string_view name, const auto& measure_it) {
    if (wanted(name)) print_row(name, measure_it());
  };
  row("maps_10000_seconds", [] { return seconds_behind_own_maps(10'000); });
  row("maps_1000000_seconds", [] { return seconds_behind_own_maps(1'000'000); });
  row("starved_seconds", [] { return seconds_behind_starved(30'000); });
  const trace mostly_damage = team_trace({.per_second = 2, .damage_share = 0.8}, 20'000, 1);
  row("scarce_roles_microseconds", [&] { return cost_per_ticket(five_a_side, mostly_damage); });
  row("no_roles_microseconds", [&] { return cost_per_ticket("team_size = 5", mostly_damage); });
  for (const int per_second : {20, 100, 400}) {
    // Nobody reports a result, so each match that has a seat left stays open to the end.
    row(fmt::format("backfill_{}_microseconds", per_second), [&] {
      return cost_per_ticket("backfill = true\nteam_size = { min = 2, max = 5, after = '0s' }",
                             team_trace({.per_second = 1.0 * per_second, .has_parties = true},
                                        200 * static_cast<std::size_t>(per_second), 1));
    });
  }
  row("rules_change_seconds", [] { return seconds_to_change_rules(500'000); });
  if (wanted("cold_duel")) measure_cold("cold_duel", "", duel_trace(steady, cold_pool, 1));
  if (wanted("cold_teams")) {
    measure_cold("cold_teams", five_a_side, roles_trace(steady, cold_pool, 1));
  }
}

}  // namespace
}  // namespace greenroom

int main(int argc, char** argv) {
  try {
    greenroom::measure({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_search: %s\n", error.what());
    return 1;
  }
}
