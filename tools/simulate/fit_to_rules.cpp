#include <ranges>

#include <fmt/format.h>

#include "core/matching/tickets/role_options.hpp"
#include "node/system/input_error.hpp"
#include "tools/simulate/simulation.hpp"
#include "tools/simulate/text_file.hpp"

namespace greenroom {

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
      if (must_bring_rating(mode->second) && mode->second.rating_from.empty() && !player.rating &&
          player.ratings.empty()) {
        refuse_row(fmt::format("player {} has no rating, which mode {} needs",
                               quoted_cell(player.id), mode->first));
      }
    }
  }
}

}  // namespace greenroom
