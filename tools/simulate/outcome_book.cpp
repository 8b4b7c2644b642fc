#include "tools/simulate/outcome_book.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/invariant.hpp"
#include "core/ratings/ratings.hpp"

namespace greenroom {
namespace {

std::span<const seat> seats_of_ticket(const lineup& players, ticket_serial serial,
                                      std::size_t size) {
  for (const team_lineup& team : players.teams) {
    const auto first = std::ranges::find(team.seats, serial, &seat::ticket);
    if (first != team.seats.end()) return {first, size};
  }
  return {};
}

/// Once arrivals have stopped, a ticket may end for lack of them, which says nothing of the rules.
ticket_fate fate_of_unmatched(const ticket_summary& ticket, const trace_row& row,
                              bool is_past_the_end) {
  if (!has_ended(ticket.state)) return ticket_fate::still_waiting;
  if (ticket.reason->code == "declined") return ticket_fate::declined;
  if (ticket.reason->code == "no_answer") {
    return row.answer == check_answer::pending ? ticket_fate::still_waiting
                                               : ticket_fate::no_answer;
  }
  if (is_past_the_end) return ticket_fate::still_waiting;
  return ticket.state == ticket_state::cancelled ? ticket_fate::gave_up : ticket_fate::expired;
}

}  // namespace

void outcome_book::refuse(const trace_row& row, std::string_view error, std::string_view message) {
  summary_[row.request.mode].refuse(error, row.line, message);
}

void outcome_book::refuse(const trace_row& row, refusal by_ledger) {
  const char* message = "an earlier ticket has this id";
  if (by_ledger == refusal::player_busy) {
    message = "a player still waits with an earlier ticket";
  } else if (by_ledger == refusal::in_match) {
    message = "a player's last match has not ended; --match-length ends matches sooner";
  } else if (by_ledger == refusal::overloaded) {
    message = "max_tickets, max_ticket_mib or max_waiting has been reached";
  }
  refuse(row, to_string(by_ledger), message);
}

void outcome_book::add_match(const std::string& mode, const lineup& players) {
  summary_[mode].add_match(players);
}

duration outcome_book::add_matched(ticket_serial serial, const trace_row& row,
                                   const std::string& mode, const lineup& players) {
  const duration waited = ledger_.now() - ledger_.summary_of(serial)->created;
  add({row, mode, ledger_.rules()->book.modes.at(mode), ticket_state::matched, waited, nullptr,
       ticket_fate::matched, seats_of_ticket(players, serial, row.request.players.size())});
  return waited;
}

void outcome_book::add_unmatched(ticket_serial serial, const trace_row& row, const queue_name& home,
                                 bool is_past_the_end) {
  const ticket_summary ticket = *ledger_.summary_of(serial);
  const std::string& mode = row.request.mode;
  simulated_ticket told{row,
                        mode,
                        ledger_.rules()->book.modes.at(mode),
                        ticket.state,
                        ledger_.now() - ticket.created,
                        ticket.reason.get(),
                        fate_of_unmatched(ticket, row, is_past_the_end)};
  if (told.fate == ticket_fate::still_waiting && has_ended(ticket.state)) {
    overstays_.push_back({home, ticket.state});
  }
  if (hooks_.on_ticket && told.rules.ratings != rating_system::none) {
    told.kept_ratings.reserve(row.request.players.size());
    for (const player_request& player : row.request.players) {
      const std::map<std::string, skill> kept = ledger_.view_player(player.id).ratings;
      told.kept_ratings.push_back(
          (kept.contains(mode) ? kept.at(mode) : newcomer(told.rules.ratings)).rating);
    }
  }
  add(told);
}

void outcome_book::add(const simulated_ticket& ticket) {
  summary_[ticket.mode].add_ticket(ticket.row.request, ticket.rules, ticket.fate, ticket.waited,
                                   ticket.seats);
  if (hooks_.on_ticket) hooks_.on_ticket(ticket);
}

simulation_result outcome_book::finish() {
  auto quality = std::make_shared<quality_report>(*ledger_.view_quality());
  for (const overstay& ticket : overstays_) {
    const auto queue = std::ranges::find(quality->queues, ticket.home, &queue_quality::name);
    invariant(queue != quality->queues.end(), "every queue has quality figures");
    std::uint64_t& count =
        ticket.state == ticket_state::cancelled ? queue->total.cancelled : queue->total.expired;
    if (count > 0) --count;
  }
  return {std::move(summary_), std::move(quality)};
}

}  // namespace greenroom
