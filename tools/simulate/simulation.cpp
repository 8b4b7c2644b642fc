#include "tools/simulate/simulation.hpp"

#include <algorithm>
#include <set>
#include <variant>

#include <absl/container/flat_hash_map.h>

#include "core/halls/inline_halls.hpp"
#include "core/invariant.hpp"
#include "core/ledger/ledger.hpp"
#include "core/matching/queue/match_queue.hpp"
#include "core/matching/tickets/admission.hpp"

namespace greenroom {
namespace {

constexpr incarnation simulated_node{1};
constexpr duration simulated_hold = 10s;

/// Each kind has `follow` and `next_due`, and a `search` whose result `carry_out` takes.
using simulated_queue = std::variant<match_queue, inline_halls>;

simulated_queue queue_for(const queue_assignment& assignment) {
  if (assignment.mode().kind == mode_kind::hall) return inline_halls{assignment};
  return match_queue{assignment};
}

class simulator {
public:
  simulator(const rulebook& book, const trace& arrivals, const simulation_hooks& hooks,
            const simulated_game& game)
      : arrivals_{arrivals}, hooks_{hooks}, game_{game}, origin_{arrivals.rows.front().time} {
    ledger_.apply(batch{.position = 1, .member_changes = {take_over{{node_token{1}, "simulate"}}}});
    ledger_.apply(load_rules{book});
    rules_ = ledger_.rules();
    for (const auto& [name, id] : rules_->queues) {
      queues_.emplace(id, hosted{queue_for(ledger_.assignment(id)), name});
    }
  }

  simulation_result run() {
    const std::vector<trace_row>& rows = arrivals_.rows;
    for (auto row = rows.begin(); row != rows.end() || !live_.empty() || !results_.empty();) {
      cluster_time next = row == rows.end() ? never : time_of(*row);
      for (const auto& [id, host] : queues_) next = std::min(next, next_due(host));
      if (!results_.empty()) next = std::min(next, results_.begin()->first);
      if (!cancels_.empty()) next = std::min(next, cancels_.begin()->first);
      invariant(next != never, "a queue has a deadline for each ticket");
      advance(std::max(next, ledger_.now()));

      report_results();
      cancel_the_impatient();
      for (; row != rows.end() && time_of(*row) <= ledger_.now(); ++row) create(*row);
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
    return {std::move(summary_), ledger_.view_quality()};
  }

private:
  struct hosted {
    simulated_queue queue;
    queue_name name;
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

  void create(const trace_row& row) {
    mode_summary& mode = summary_[row.request.mode];
    auto admitted = admission_.admit(rules_, row.request);
    if (const auto* error = std::get_if<error_view>(&admitted)) {
      mode.refuse(to_string(error->why), row.line, error->message);
      return;
    }
    std::get<create_ticket>(admitted).lease = {};
    const outcome made =
        ledger_.apply(std::get<create_ticket>(std::move(admitted)), simulated_node);
    if (made.refused == refusal::player_busy) {
      mode.refuse(to_string(*made.refused), row.line,
                  "a player still waits with an earlier ticket");
    } else if (made.refused == refusal::overloaded) {
      mode.refuse(to_string(*made.refused), row.line,
                  "max_tickets, max_ticket_mib or max_waiting has been reached");
    } else if (!made.is_new) {
      mode.refuse(to_string(made.refused.value_or(refusal::id_in_use)), row.line,
                  "an earlier ticket has this id");
    } else {
      const auto serial = std::get<ticket_serial>(made.subject);
      live_.emplace(serial, &row);
      if (row.cancel_after) cancels_.emplace(ledger_.now() + *row.cancel_after, serial);
    }
  }

  void cancel_the_impatient() {
    while (!cancels_.empty() && cancels_.begin()->first <= ledger_.now()) {
      const ticket_serial serial = cancels_.extract(cancels_.begin()).value().second;
      ledger_.apply(cancel_ticket{live_.at(serial)->request.id}, simulated_node);
    }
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
    for (drop_ticket& drop : decided.drops) ledger_.apply(std::move(drop), simulated_node);
  }

  /// Starts go first, since a merge may name a hall that starts short. That merge is then refused.
  void carry_out(inline_halls::decisions decided) {
    carry_out(queue_decisions{std::move(decided.proposals), std::move(decided.drops)});
    for (seat_tickets& seating : decided.seatings)
      ledger_.apply(std::move(seating), simulated_node);
  }

  /// Every queue has heard of every change before it searches, so no claim can be stale.
  void make_match(proposal proposed) {
    const auto claim = mint<match_id>(simulated_node, ++minted_);
    const bool is_backfill = proposed.backfill.has_value();
    const match_id id = is_backfill ? proposed.backfill->match : claim;
    const queue_id place = proposed.queue;
    const queue_name& queue = queues_.at(place).name;
    const mode_rules& mode = rules_->book.modes.at(queue.mode);
    const std::vector<ticket_serial> tickets = proposed.players.tickets();
    if (!is_backfill) summary_[queue.mode].add_match(proposed.players);

    const outcome claimed =
        ledger_.apply(claim_tickets{claim, std::move(proposed), simulated_hold}, simulated_node);
    invariant(!claimed.refused, "a lone node's claims are taken");
    if (mode.ready_check > 0ms) accept_all(id, tickets);
    if (ledger_.summary_of(tickets.front())->state != ticket_state::matched) {
      commit_match commit{.match = claim, .queue = place};
      if (!is_backfill && mode.allocator_in(queue.region) != nullptr) {
        commit.server = game_server{.id = "simulated", .host = "simulated.invalid"};
      }
      const outcome committed = ledger_.apply(std::move(commit), simulated_node);
      invariant(!committed.refused, "a match that all accept and that has a server is committed");
    }

    std::map<ticket_serial, duration> waits;
    for (const ticket_serial serial : tickets) {
      const duration waited = count_end(serial, queue.mode);
      if (hooks_.on_match) waits.emplace(serial, waited);
    }
    if (game_.play && !is_backfill) {
      const cluster_time last_moment = ledger_.view(id)->due - 1ms;
      results_.emplace(std::min(ledger_.now() + game_.length, last_moment), id);
    }
    if (hooks_.on_match) {
      hooks_.on_match({ledger_.now().time_since_epoch() + origin_, *ledger_.view(id),
                       std::move(waits), is_backfill});
    }
  }

  void accept_all(match_id offered, const std::vector<ticket_serial>& tickets) {
    for (const ticket_serial serial : tickets) {
      const ticket_request& request = live_.at(serial)->request;
      for (const player_request& player : request.players) {
        ledger_.apply(answer_check{request.id, player.id, offered, true}, simulated_node);
      }
    }
  }

  /// Returns how long the ticket waited.
  duration count_end(ticket_serial serial, const std::string& mode) {
    const ticket_summary ticket = *ledger_.summary_of(serial);
    const trace_row& row = *live_.extract(serial).mapped();
    if (row.cancel_after) cancels_.erase({ticket.created + *row.cancel_after, serial});
    const duration waited = ledger_.now() - ticket.created;
    mode_summary& figures = summary_[mode];
    if (ticket.state == ticket_state::matched) {
      figures.waits.push_back(to_seconds(waited));
    } else {
      ++(ticket.state == ticket_state::cancelled ? figures.cancelled : figures.expired);
    }
    if (hooks_.on_ticket) {
      hooks_.on_ticket(
          {row, mode, rules_->book.modes.at(mode), ticket.state, waited, ticket.reason.get()});
    }
    return waited;
  }

  void deliver_events() {
    const ledger_changes changes = ledger_.take_changes();
    if (hooks_.on_changes) hooks_.on_changes(ledger_, changes);
    for (const addressed_event& told : changes.events) {
      std::visit([&](auto& queue) { queue.follow(told.event, ledger_.now()); },
                 queues_.at(told.queue).queue);
    }
    for (const ticket_serial serial : changes.tickets) {
      const auto live = live_.find(serial);
      if (live != live_.end() && has_ended(ledger_.summary_of(serial)->state)) {
        count_end(serial, live->second->request.mode);
      }
    }
  }

  const trace& arrivals_;
  const simulation_hooks& hooks_;
  const simulated_game& game_;
  duration origin_;
  ledger ledger_;
  std::shared_ptr<const rules_in_force> rules_;
  admission admission_;
  std::map<queue_id, hosted> queues_;
  simulation_summary summary_;
  absl::flat_hash_map<ticket_serial, const trace_row*> live_;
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
