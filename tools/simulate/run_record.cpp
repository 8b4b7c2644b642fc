#include "tools/simulate/run_record.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "core/matching/tickets/mode_attributes.hpp"
#include "core/quality/match_spread.hpp"

namespace greenroom {
namespace {

/// The mean of what the players brought for the mode, or for one of its roles.
std::optional<double> rating_brought(const ticket_request& request, const std::string& mode) {
  double total = 0;
  for (const player_request& player : request.players) {
    const auto for_role = player.ratings.lower_bound(mode + ':');
    if (const std::optional<double> rating = player.rating_in(mode)) {
      total += *rating;
    } else if (for_role != player.ratings.end() && for_role->first.starts_with(mode + ':')) {
      total += for_role->second;
    } else {
      return std::nullopt;
    }
  }
  return total / static_cast<double>(request.players.size());
}

std::string without_numbers(std::string_view message) {
  std::string pattern;
  bool in_number = false;
  for (const char c : message) {
    const bool was_in_number = std::exchange(in_number, absl::ascii_isdigit(c));
    if (!in_number || !was_in_number) pattern += in_number ? 'N' : c;
  }
  return pattern;
}

}  // namespace

void mode_record::add(const simulated_ticket& ticket) {
  ticket_request request = ticket.row.request;
  apply_attributes(ticket.mode, ticket.rules, request);
  const double time = to_seconds(ticket.row.time);
  const std::optional<double> rating = rating_brought(request, ticket.mode);
  const bool expired = ticket.state == ticket_state::expired;
  expiries.push_back({time, rating, expired ? 100.0 : 0.0});
  if (ticket.state == ticket_state::matched) {
    waits.push_back({time, rating, to_seconds(ticket.waited)});
  }
  if (!expired) return;

  ++reasons[without_numbers(ticket.reason->message)];
  if (first_expired.size() == most_expiries) return;
  std::string players = request.players.front().id;
  if (request.players.size() > 1)
    players += fmt::format(" and {} more", request.players.size() - 1);
  first_expired.push_back(
      {ticket.row.line, std::move(players), rating, ticket.waited, ticket.reason->message});
}

void mode_record::add(const simulated_match& made) {
  if (made.is_backfill) return;
  const match_spread spread = spread_of(*made.match.players);
  if (spread.rating_gap) {
    gaps.push_back({to_seconds(made.time), spread.mean_rating, *spread.rating_gap});
  }
}

}  // namespace greenroom
