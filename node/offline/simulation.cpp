#include "node/offline/simulation.hpp"

#include <algorithm>
#include <ranges>
#include <variant>

#include <fmt/format.h>

#include "core/halls/inline_halls.hpp"
#include "core/invariant.hpp"
#include "core/ledger/ledger.hpp"
#include "core/matching/admission.hpp"
#include "core/matching/match_queue.hpp"
#include "node/offline/trace_formats.hpp"
#include "node/system/input_error.hpp"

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
  simulator(const rulebook& book, const trace& arrivals, const simulation_hooks& hooks)
      : arrivals_{arrivals}, hooks_{hooks}, origin_{arrivals.rows.front().time} {
    ledger_.apply(batch{.position = 1, .roster = {take_over{{node_token{1}, "simulate"}}}});
    ledger_.apply(load_rules{book});
    rules_ = ledger_.rules();
    for (const auto& [name, id] : rules_->queues) {
      queues_.emplace(id, hosted{queue_for(ledger_.assignment(id)), name.mode});
    }
  }

  simulation_summary run() {
    const std::vector<trace_row>& rows = arrivals_.rows;
    for (auto row = rows.begin(); row != rows.end() || waiting_ > 0;) {
      cluster_time next = row == rows.end() ? never : time_of(*row);
      for (const auto& [id, host] : queues_) next = std::min(next, next_due(host));
      invariant(next != never, "a queue has a deadline for each ticket");
      advance(std::max(next, ledger_.now()));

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
    return std::move(summary_);
  }

private:
  struct hosted {
    simulated_queue queue;
    std::string mode;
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
    } while (ledger_.next_deadline() <= time);
  }

  void create(const trace_row& row) {
    mode_summary& mode = summary_[row.request.mode];
    auto admitted = admit(*rules_, row.request);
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
      mode.refuse(to_string(*made.refused), row.line, "max_tickets has been reached");
    } else if (!made.is_new) {
      mode.refuse(to_string(made.refused.value_or(refusal::id_in_use)), row.line,
                  "an earlier ticket has this id");
    } else {
      ++waiting_;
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
    const auto id = mint<match_id>(simulated_node, ++minted_);
    const std::string& mode = queues_.at(proposed.queue).mode;
    const outcome claimed =
        ledger_.apply(claim_tickets{id, std::move(proposed), simulated_hold}, simulated_node);
    invariant(!claimed.refused, "a lone node's claims are taken");
    ledger_.apply(commit_match{id}, simulated_node);

    const lineup& players = *ledger_.state().matches.find(id)->players;
    mode_summary& figures = summary_[mode];
    figures.add_match(players);
    std::map<ticket_serial, duration> waits;
    for (const ticket_serial serial : players.tickets()) {
      const duration waited = ledger_.now() - ledger_.state().tickets.find(serial)->created;
      figures.waits.push_back(to_seconds(waited));
      if (hooks_.on_match) waits.emplace(serial, waited);
      --waiting_;
    }
    if (hooks_.on_match) {
      const std::shared_ptr<const match_view> match = ledger_.view(id);
      hooks_.on_match({ledger_.now().time_since_epoch() + origin_, *match, std::move(waits)});
    }
  }

  void deliver_events() {
    const ledger_changes changes = ledger_.take_changes();
    for (const addressed_event& told : changes.events) {
      std::visit([&](auto& queue) { queue.follow(told.event, ledger_.now()); },
                 queues_.at(told.queue).queue);
    }
    for (const ticket_serial serial : changes.tickets) {
      const ticket_record& ticket = *ledger_.state().tickets.find(serial);
      if (ticket.state != ticket_state::expired) continue;
      ++summary_[ticket.body.unpack().mode].expired;
      --waiting_;
    }
  }

  const trace& arrivals_;
  const simulation_hooks& hooks_;
  duration origin_;
  ledger ledger_;
  std::shared_ptr<const rules_in_force> rules_;
  std::map<queue_id, hosted> queues_;
  simulation_summary summary_;
  std::size_t waiting_ = 0;
  std::uint64_t minted_ = 0;
};

}  // namespace

void fit_to_rules(trace& arrivals, const rulebook& book) {
  const std::string known = fmt::to_string(fmt::join(std::views::keys(book.modes), ", "));
  std::size_t number = 0;
  for (trace_row& row : arrivals.rows) {
    const auto refuse_row = [&](const std::string& problem) {
      throw input_error{fmt::format("{}, line {}: {}", arrivals.name, row.line, problem)};
    };
    ticket_request& request = row.request;
    ++number;
    if (request.id.empty()) request.id = fmt::format("row-{}", number);
    if (request.is_private || !request.code.empty()) refuse_row("private halls are not simulated");
    if (request.mode.empty() && book.modes.size() == 1) request.mode = book.modes.begin()->first;

    const auto mode = book.modes.find(request.mode);
    if (mode == book.modes.end()) {
      refuse_row(fmt::format("{}; the configuration has {}, and --mode sends every row to one",
                             request.mode.empty() ? "the row names no mode"
                                                  : "there is no mode " + quoted_cell(request.mode),
                             known));
    }
    for (const player_request& player : request.players) {
      if (mode->second.window && !player.rating && player.ratings.empty()) {
        refuse_row(fmt::format("player {} has no rating, which mode {} needs",
                               quoted_cell(player.id), mode->first));
      }
    }
  }
}

simulation_summary simulate(const rulebook& book, const trace& arrivals,
                            const simulation_hooks& hooks) {
  return simulator{book, arrivals, hooks}.run();
}

}  // namespace greenroom
