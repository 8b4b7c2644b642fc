#include "core/matching/stances.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace greenroom {
namespace {

using role_order = decltype(entrant::player::roles);
using offers = absl::InlinedVector<stance::offer, 1>;

std::optional<double> rating_in(const player_request& player, const std::string& mode,
                                const std::string& role) {
  if (player.ratings.empty()) return player.rating;
  auto found = role.empty() ? player.ratings.end() : player.ratings.find(mode + ':' += role);
  if (found == player.ratings.end()) found = player.ratings.find(mode);
  return found == player.ratings.end() ? player.rating : found->second;
}

/// Where the mode keeps ratings, the ledger gives one to a player who brought none.
bool must_bring_rating(const mode_rules& mode) {
  return mode.window && mode.ratings == rating_system::none;
}

/// Roles that the mode lacks may be meant for another of the ticket's modes. A team without roles
/// takes anybody, as their last choice.
role_order listed_roles(const player_request& player, const seating& seats) {
  role_order order;
  for (const std::string& role : player.roles) {
    const auto found = std::ranges::find(seats.roles, role);
    const auto index = static_cast<std::uint8_t>(found - seats.roles.begin());
    if (found != seats.roles.end() && std::ranges::count(order, index) == 0) order.push_back(index);
  }
  if (!player.roles.empty() && seats.roles.front().empty()) order.push_back(0);
  return order;
}

/// The player's roles, grouped by the rating that goes with them, best first.
offers offers_of(const player_request& asked, const std::string& mode_name, const mode_rules& mode,
                 const seating& seats, entrant::player& player) {
  role_order order = player.roles;
  if (asked.roles.empty()) {
    order.resize(seats.roles.size());
    std::iota(order.begin(), order.end(), 0);
  }
  offers grouped;
  player.rated = true;
  for (const std::uint8_t role : order) {
    const std::optional<double> rating = rating_in(asked, mode_name, seats.roles[role]);
    // Who names no roles offers those that they have a rating for.
    if (!rating && must_bring_rating(mode) && asked.roles.empty()) continue;
    player.rated = player.rated && rating;
    auto* alike = std::ranges::find(grouped, rating.value_or(0), &stance::offer::rating);
    if (alike == grouped.end()) alike = &grouped.emplace_back(stance::offer{rating.value_or(0)});
    alike->roles |= role_set{1} << role;
  }
  return grouped;
}

/// Picks an offer for each player in every way that fits a team. Those who have not picked yet
/// count with all of their roles, so no branch is a dead end.
struct stance_search {
  const mode_rules& mode;
  const seating& seats;
  entrant& ticket;
  absl::InlinedVector<offers, 1> options;
  absl::InlinedVector<role_set, 1> roles;
  offers picked;

  [[nodiscard]] bool fits_a_team() const {
    for (std::size_t i = 0; i < seats.teams.size(); ++i) {
      if (seats.teams[i].first_alike == i && can_seat(roles, seats.teams[i].seats)) return true;
    }
    return false;
  }

  void pick() {
    const std::size_t player = picked.size();
    if (player == options.size()) return add_stance();
    const role_set all = roles[player];
    for (const stance::offer& offer : options[player]) {
      if (ticket.stances.size() == most_stances) break;
      roles[player] = offer.roles;
      if (offer.roles != all && !fits_a_team()) continue;
      picked.push_back(offer);
      pick();
      picked.pop_back();
    }
    roles[player] = all;
  }

  void add_stance() {
    stance added{.rating = party_rating(mode, picked), .players = picked};
    for (std::size_t i = 0; i < picked.size(); ++i) {
      const role_order& order = ticket.players[i].roles;
      if (!order.empty() && (picked[i].roles >> order.front() & 1U) == 0) ++added.concessions;
    }
    const auto* place =
        std::ranges::upper_bound(ticket.stances, added.concessions, {}, &stance::concessions);
    ticket.stances.insert(place, std::move(added));
  }
};

}  // namespace

double party_rating(const mode_rules& mode, std::span<const stance::offer> players) {
  double total = 0;
  double highest = players.front().rating;
  for (const stance::offer& player : players) {
    total += player.rating;
    highest = std::max(highest, player.rating);
  }
  const auto size = static_cast<double>(players.size());
  return (mode.party_rating == party_measure::max ? highest : total / size) +
         mode.premade_bonus * (size - 1);
}

std::optional<misfit> read_stances(const std::string& mode_name, const mode_rules& mode,
                                   const seating& seats, const ticket_request& request,
                                   entrant& into) {
  stance_search search{mode, seats, into};
  for (const player_request& asked : request.players) {
    const auto field = [index = into.players.size()](std::string_view name) {
      return fmt::format("players[{}].{}", index, name);
    };
    entrant::player& player = into.players.emplace_back();
    player.roles = listed_roles(asked, seats);
    if (player.roles.empty() && !asked.roles.empty()) {
      return misfit{field("roles"), fmt::format("{} needs one of the roles {}", field("roles"),
                                                fmt::join(seats.roles, ", "))};
    }
    const offers& own =
        search.options.emplace_back(offers_of(asked, mode_name, mode, seats, player));
    if (must_bring_rating(mode) && (own.empty() || !player.rated)) {
      return misfit{field("rating"), field("rating") + " is needed, to match by rating"};
    }
    role_set& all = search.roles.emplace_back();
    for (const stance::offer& offer : own) all |= offer.roles;
  }
  if (!search.fits_a_team()) {
    return misfit{"players", "no team has seats for the roles that this party asks for"};
  }
  search.pick();
  return std::nullopt;
}

}  // namespace greenroom
