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
