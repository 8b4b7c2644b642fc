#include "tools/simulate/simulation.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <variant>

#include <absl/container/flat_hash_map.h>

#include "core/halls/inline_halls.hpp"
#include "core/invariant.hpp"
#include "core/ledger/ledger.hpp"
#include "core/matching/queue/match_queue.hpp"
#include "core/matching/tickets/admission.hpp"
#include "tools/simulate/outcome_book.hpp"
#include "tools/simulate/patience.hpp"
#include "tools/simulate/replayed_check.hpp"

namespace greenroom {
namespace {

constexpr incarnation simulated_node{1};
constexpr duration simulated_hold = 10s;
constexpr duration between_tries_to_leave = 100ms;

/// Each kind has `follow` and `next_due`, and a `search` whose result `carry_out` takes.
using simulated_queue = std::variant<match_queue, inline_halls>;

simulated_queue queue_for(const queue_assignment& assignment) {
  if (assignment.mode().kind == mode_kind::hall) return inline_halls{assignment};
  return match_queue{assignment};
}

/// A trace has only the arrivals that cooldowns let through, so to apply them again would refuse
/// players who had waited theirs out.
rulebook without_cooldowns(rulebook book) {
  for (auto& [name, mode] : book.modes) mode.cooldown = {.start = 0ms, .max = 0ms};
  return book;
}

class simulator {
public:
  simulator(const rulebook& book, const trace& arrivals, const simulation_hooks& hooks,
            const simulated_game& game)
      : arrivals_{arrivals},
        hooks_{hooks},
        game_{game},
        origin_{arrivals.rows.front().time},
        outcomes_{ledger_, hooks} {
    ledger_.apply(batch{.position = 1, .member_changes = {take_over{{node_token{1}, "simulate"}}}});
    ledger_.apply(load_rules{without_cooldowns(book)});
    rules_ = ledger_.rules();
    for (const auto& [name, id] : rules_->queues) {
      queues_.emplace(id, hosted{queue_for(ledger_.assignment(id)), name});
    }
  }

  simulation_result run() {
    const std::vector<trace_row>& rows = arrivals_.rows;
    const std::optional<duration> recorded = arrivals_.recorded_until();
    const std::vector<std::optional<duration>> patience = patience_of(arrivals_);
    trace_end_ = cluster_time{recorded.value_or(rows.back().time) - origin_};
    for (auto row = rows.begin(); row != rows.end() || !live_.empty() || !results_.empty();) {
      cluster_time next = row == rows.end() ? never : time_of(*row);
      for (const auto& [id, host] : queues_) next = std::min(next, next_due(host));
      if (!results_.empty()) next = std::min(next, results_.begin()->first);
      if (!cancels_.empty()) next = std::min(next, cancels_.begin()->first);
      if (!checks_.empty()) next = std::min(next, checks_.begin()->first);
      invariant(next != never, "a queue has a deadline for each ticket");
      if (recorded && next > trace_end_) break;
      advance(std::max(next, ledger_.now()));

      report_results();
      end_checks();
      cancel_the_impatient();
      for (; row != rows.end() && time_of(*row) <= ledger_.now(); ++row) {
        create(*row, patience[static_cast<std::size_t>(row - rows.begin())]);
      }
      deliver_events();
      for (auto& [id, host] : queues_) {
        while (next_due(host) <= ledger_.now()) {
          std::visit([this](auto& queue) { carry_out(queue.search(ledger_.now())); }, host.queue);
          deliver_events();
        }
      }
      if (hooks_.on_progress) {
        hooks_.on_progress(static_cast<double>(row - rows.begin()) /
                           static_cast<double>(rows.size()));
      }
    }
    count_the_rest();
    return outcomes_.finish();
  }

private:
  struct hosted {
    simulated_queue queue;
    queue_name name;
  };

  struct live_ticket {
    const trace_row* row = nullptr;
    queue_id home{};  ///< Where the ledger counts it, unless it is matched.
    cluster_time gives_up = never;
    std::optional<duration> check_took;
  };

  struct open_claim {
    match_id claim{};
    match_id match{};  ///< Another than the claim, for a backfill.
    queue_id place{};
    lineup players;
    replayed_check check;
  };

  [[nodiscard]] cluster_time time_of(const trace_row& row) const {
    return cluster_time{row.time - origin_};
  }

  [[nodiscard]] static cluster_time next_due(const hosted& host) {
    return std::visit([](const auto& queue) { return queue.next_due(); }, host.queue);
  }

  void advance(cluster_time time) {
    do {
      ledger_.advance(time);
      deliver_events();
    } while (ledger_.next_deadline() <= time);
  }

  void create(const trace_row& row, std::optional<duration> patience) {
    auto admitted = admission_.admit(rules_, row.request);
    if (const auto* error = std::get_if<error_view>(&admitted)) {
      return outcomes_.refuse(row, to_string(error->why), error->message);
    }
    auto& asked = std::get<create_ticket>(admitted);
    asked.lease = {};
    const queue_id home = asked.queues.front();
    const outcome made = ledger_.apply(std::move(asked), simulated_node);
    if (!made.is_new) return outcomes_.refuse(row, made.refused.value_or(refusal::id_in_use));

    const auto serial = std::get<ticket_serial>(made.subject);
    const cluster_time gives_up = patience ? ledger_.now() + *patience : never;
    live_.emplace(serial, live_ticket{&row, home, gives_up, row.check_took});
    if (patience) cancels_.emplace(gives_up, serial);
  }

  /// Nobody gives up with a match on offer, and a hall may hold them for its `min_stay`.
  void cancel_the_impatient() {
    while (!cancels_.empty() && cancels_.begin()->first <= ledger_.now()) {
      const ticket_serial serial = cancels_.extract(cancels_.begin()).value().second;
      note_hall_of(serial);
      live_ticket& ticket = live_.at(serial);
      if (ledger_.summary_of(serial)->state == ticket_state::accepting ||
          ledger_.apply(cancel_ticket{ticket.row->request.id}, simulated_node).refused ==
              refusal::too_early) {
        ticket.gives_up = ledger_.now() + between_tries_to_leave;
        cancels_.emplace(ticket.gives_up, serial);
      }
    }
  }

  void note_hall_of(ticket_serial serial) {
    const auto live = live_.find(serial);
    if (live == live_.end()) return;
    const hall_id hall = ledger_.summary_of(serial)->hall;
    if (hall != hall_id{}) live->second.home = ledger_.view(hall)->queue;
  }

  void report_results() {
    while (!results_.empty() && results_.begin()->first <= ledger_.now()) {
      const match_id id = results_.extract(results_.begin()).value().second;
      const outcome closed =
          ledger_.apply(report_result{id, game_.play(*ledger_.view(id))}, simulated_node);
      invariant(!closed.refused, "a simulated game gives a result that fits its match");
      if (hooks_.on_result) hooks_.on_result(*ledger_.view(id));
    }
  }

  void carry_out(queue_decisions decided) {
    for (proposal& proposed : decided.proposals) make_match(std::move(proposed));
    for (drop_ticket& drop : decided.drops) {
      note_hall_of(drop.ticket);
      ledger_.apply(std::move(drop), simulated_node);
    }
  }

  /// Starts go first, since a merge may name a hall that starts short. That merge is then refused.
  void carry_out(inline_halls::decisions decided) {
    carry_out(queue_decisions{std::move(decided.proposals), std::move(decided.drops)});
    for (seat_tickets& seating : decided.seatings)
      ledger_.apply(std::move(seating), simulated_node);
  }

  /// Every queue has heard of every change before it searches, so no claim can be stale.
  void make_match(proposal proposed) {
    const auto id = mint<match_id>(simulated_node, ++minted_);
    open_claim claim{id, proposed.backfill ? proposed.backfill->match : id, proposed.queue,
                     proposed.players};
    const outcome claimed =
        ledger_.apply(claim_tickets{id, std::move(proposed), simulated_hold}, simulated_node);
    invariant(!claimed.refused, "a lone node's claims are taken");

    const duration limit = rules_->book.modes.at(queues_.at(claim.place).name.mode).ready_check;
    if (limit > 0ms) {
      std::vector<offered_ticket> offered;
      for (const ticket_serial serial : claim.players.tickets()) {
        live_ticket& ticket = live_.at(serial);
        offered.push_back({serial, ticket.row->answer, &ticket.check_took});
        note_hall_of(serial);
      }
      claim.check = replay_check(offered, limit);
      for (const ticket_serial serial : claim.check.accept_at_once) answer(claim, serial, true);
    }
    if (claim.check.passes_at_once()) return start_match(claim);
    const cluster_time due = ledger_.now() + claim.check.length;
    checks_.emplace(due, std::move(claim));
  }

  void answer(const open_claim& claim, ticket_serial serial, bool accept) {
    const ticket_request& request = live_.at(serial).row->request;
    for (const player_request& player : request.players) {
      ledger_.apply(answer_check{request.id, player.id, claim.match, accept}, simulated_node);
    }
  }

  /// The ledger itself ends those that run out, and a backfill's whose match has closed.
  void end_checks() {
    while (!checks_.empty() && checks_.begin()->first <= ledger_.now()) {
      const open_claim claim = std::move(checks_.extract(checks_.begin()).mapped());
      const std::optional<ticket_serial> last = claim.check.last;
      if (!last || !live_.contains(*last) || ledger_.summary_of(*last)->match != claim.claim) {
        continue;
      }
      answer(claim, *last, claim.check.last_accepts);
      if (claim.check.last_accepts) start_match(claim);
    }
  }

  void start_match(const open_claim& claim) {
    const bool is_backfill = claim.match != claim.claim;
    const queue_name& queue = queues_.at(claim.place).name;
    const mode_rules& mode = rules_->book.modes.at(queue.mode);
    const std::vector<ticket_serial> tickets = claim.players.tickets();
    if (ledger_.standing_of(tickets.front())->state != ticket_state::matched) {
      commit_match commit{.match = claim.claim, .queue = claim.place};
      if (!is_backfill && mode.allocator_in(queue.region) != nullptr) {
        commit.server = game_server{.id = "simulated", .host = "simulated.invalid"};
      }
      const outcome committed = ledger_.apply(std::move(commit), simulated_node);
      invariant(!committed.refused, "a match that all accept and that has a server is committed");
    }

    if (!is_backfill) outcomes_.add_match(queue.mode, claim.players);
    std::map<ticket_serial, duration> waits;
    for (const ticket_serial serial : tickets) {
      const duration waited =
          outcomes_.add_matched(serial, *forget(serial).row, queue.mode, claim.players);
      if (hooks_.on_match) waits.emplace(serial, waited);
    }
    if (game_.play && !is_backfill) {
      const cluster_time last_moment = ledger_.view(claim.match)->due - 1ms;
      results_.emplace(std::min(ledger_.now() + game_.length, last_moment), claim.match);
    }
    if (hooks_.on_match) {
      hooks_.on_match({ledger_.now().time_since_epoch() + origin_, *ledger_.view(claim.match),
                       std::move(waits), is_backfill});
    }
  }

  live_ticket forget(ticket_serial serial) {
    const live_ticket ticket = live_.extract(serial).mapped();
    if (ticket.gives_up != never) cancels_.erase({ticket.gives_up, serial});
    return ticket;
  }

  void count_unmatched(ticket_serial serial) {
    const live_ticket ticket = forget(serial);
    outcomes_.add_unmatched(serial, *ticket.row, queues_.at(ticket.home).name,
                            ledger_.now() > trace_end_);
  }

  void count_the_rest() {
    std::set<ticket_serial> in_order;
    for (const auto& [serial, ticket] : live_) in_order.insert(serial);
    for (const ticket_serial serial : in_order) count_unmatched(serial);
  }

  void deliver_events() {
    const ledger_changes changes = ledger_.take_changes();
    if (hooks_.on_changes) hooks_.on_changes(ledger_, changes);
    for (const addressed_event& told : changes.events) {
      std::visit([&](auto& queue) { queue.follow(told.event, ledger_.now()); },
                 queues_.at(told.queue).queue);
    }
    for (const ticket_serial serial : changes.tickets) {
      if (live_.contains(serial) && has_ended(ledger_.standing_of(serial)->state)) {
        count_unmatched(serial);
      }
    }
  }

  const trace& arrivals_;
  const simulation_hooks& hooks_;
  const simulated_game& game_;
  duration origin_;
  cluster_time trace_end_{};
  ledger ledger_;
  std::shared_ptr<const rules_in_force> rules_;
  admission admission_;
  std::map<queue_id, hosted> queues_;
  outcome_book outcomes_;
  absl::flat_hash_map<ticket_serial, live_ticket> live_;
  std::multimap<cluster_time, open_claim> checks_;
  std::set<std::pair<cluster_time, ticket_serial>> cancels_;
  std::set<std::pair<cluster_time, match_id>> results_;
  std::uint64_t minted_ = 0;
};

}  // namespace

simulation_result simulate(const rulebook& book, const trace& arrivals,
                           const simulation_hooks& hooks, const simulated_game& game) {
  return simulator{book, arrivals, hooks, game}.run();
}

}  // namespace greenroom
