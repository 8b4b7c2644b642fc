#include "tests/quality/checked_run.hpp"

#include <utility>

#include <fmt/format.h>

#include "node/config/rules_file.hpp"
#include "node/system/input_error.hpp"
#include "tests/quality/clairvoyant/clairvoyant.hpp"
#include "tests/support/rule_checker.hpp"

namespace greenroom {

rulebook rules_of_game(std::string_view keys) {
  return parse_rules(fmt::format("[modes.game]\n{}", keys), "rules");
}

run_result run(trace arrivals, std::string_view keys, simulation_hooks hooks) {
  const rulebook book = rules_of_game(keys);
  arrivals.send_to("game");
  fit_to_rules(arrivals, book);
  std::size_t players = 0;
  for (const trace_row& row : arrivals.rows) players += row.request.players.size();

  double saved = 0;
  hooks.on_match = [&, also = hooks.on_match](const simulated_match& made) {
    if (also) also(made);
    std::map<ticket_serial, checked_ticket> tickets;
    for (const auto& [serial, body] : made.match.tickets) {
      tickets[serial] = {body.unpack(), made.waits.at(serial)};
    }
    const auto broken = broken_rules(book, "game", tickets, *made.match.players);
    if (!broken.empty()) throw std::logic_error{"a match breaks a rule: " + broken.front()};

    mode_summary alone;
    alone.add_match(*made.match.players);
    for (const auto& [serial, ticket] : tickets) {
      const double cost = alone.gaps.at(0) + cost_per_second * to_seconds(ticket.waited);
      saved += (cost_of_expiry - cost) * static_cast<double>(ticket.request.players.size());
    }
  };
  mode_summary summary = simulate(book, arrivals, hooks).modes.at("game");
  // These figures are held to targets, so those who outlast the trace count against them.
  summary.expired += std::exchange(summary.still_waiting, 0);
  if (summary.refused_count() > 0) {
    const mode_summary::refusals& first = summary.refused.begin()->second;
    throw input_error{fmt::format("line {} is refused: {}", first.first_line, first.first_message)};
  }
  return {cost_of_expiry - saved / static_cast<double>(players), std::move(summary)};
}

}  // namespace greenroom
