#include "tools/simulate/run_record.hpp"

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "core/matching/tickets/mode_attributes.hpp"
#include "core/quality/match_spread.hpp"

namespace greenroom {
namespace {

std::optional<double> rating_asked_with(const player_request& player, const std::string& mode,
                                        const mode_rules& rules) {
  const std::string prefix = mode + ':';
  const auto first = player.ratings.find(prefix + first_role_of(player, rules));
  if (first != player.ratings.end()) return first->second;
  if (const std::optional<double> rating = player.rating_in(mode)) return rating;
  const auto any = player.ratings.lower_bound(prefix);
  if (any != player.ratings.end() && any->first.starts_with(prefix)) return any->second;
  return std::nullopt;
}

/// One for each player.
std::vector<std::optional<double>> ratings_to_plot(const simulated_ticket& ticket) {
  std::vector<std::optional<double>> ratings;
  ratings.reserve(ticket.row.request.players.size());
  if (ticket.fate == ticket_fate::matched) {
    for (const seat& taken : ticket.seats) ratings.push_back(taken.rating);
    return ratings;
  }
  ticket_request request = ticket.row.request;
  apply_attributes(ticket.mode, ticket.rules, request);
  for (std::size_t i = 0; i < request.players.size(); ++i) {
    ratings.push_back(rating_asked_with(request.players[i], ticket.mode, ticket.rules));
    if (!ratings[i] && !ticket.kept_ratings.empty()) ratings[i] = ticket.kept_ratings[i];
  }
  return ratings;
}

std::optional<double> mean_of_ratings(const std::vector<std::optional<double>>& ratings) {
  double total = 0;
  for (const std::optional<double> rating : ratings) {
    if (!rating) return std::nullopt;
    total += *rating;
  }
  return total / static_cast<double>(ratings.size());
}

/// A value that the message quotes may have parentheses of its own.
std::string_view key_in_parentheses(std::string_view message) {
  bool in_quotes = false;
  for (std::size_t i = 0; i < message.size(); ++i) {
    if (message[i] == '"') in_quotes = !in_quotes;
    if (in_quotes && message[i] == '\\') ++i;
    if (in_quotes || message[i] != '(') continue;
    const std::string_view rest = message.substr(i + 1);
    const std::size_t size = rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
    if (size > 0 && size != std::string_view::npos && rest[size] == ')') {
      return rest.substr(0, size);
    }
  }
  return {};
}

}  // namespace

std::string cause_of(const end_reason& reason) {
  if (reason.code == "no_answer") return "no answer to the ready check";
  if (reason.code != "timeout") return reason.code;
  const std::string_view key = key_in_parentheses(reason.message);
  return key.empty() ? "too few players" : std::string{key};
}

void mode_record::add(const simulated_ticket& ticket) {
  const double time = to_seconds(ticket.row.time);
  if (ticket.fate == ticket_fate::still_waiting) {
    still_waiting.insert(still_waiting.end(), ticket.row.request.players.size(), {time});
    return;
  }
  const std::vector<std::optional<double>> ratings = ratings_to_plot(ticket);
  const bool expired = ticket.state == ticket_state::expired;
  for (const std::optional<double> rating : ratings) {
    expiries.push_back({time, rating, expired ? 100.0 : 0.0});
    give_ups.push_back({time, rating, ticket.fate == ticket_fate::gave_up ? 100.0 : 0.0});
    if (ticket.fate == ticket_fate::matched) {
      waits.push_back({time, rating, to_seconds(ticket.waited)});
    }
  }
  if (!expired) return;

  cause& group = causes[cause_of(*ticket.reason)];
  if (++group.tickets == 1) group.example = ticket.reason->message;
  if (first_expired.size() == most_expiries) return;
  std::string players = ticket.row.request.players.front().id;
  if (ratings.size() > 1) players += fmt::format(" and {} more", ratings.size() - 1);
  first_expired.push_back({ticket.row.line, std::move(players), mean_of_ratings(ratings),
                           ticket.waited, ticket.reason->message});
}

void mode_record::add(const simulated_match& made) {
  if (made.is_backfill) return;
  const match_spread spread = spread_of(*made.match.players);
  if (spread.rating_gap) {
    gaps.push_back({to_seconds(made.time), spread.mean_rating, *spread.rating_gap});
  }
}

}  // namespace greenroom
