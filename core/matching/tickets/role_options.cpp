#include "core/matching/tickets/role_options.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/matching/tickets/mode_attributes.hpp"

namespace greenroom {
namespace {

constexpr std::size_t usual_party = 5;

using role_order = absl::InlinedVector<std::uint8_t, max_mode_roles>;
using offer_list = absl::InlinedVector<offer, usual_party>;

std::optional<double> rating_as(const player_request& player, const std::string& mode,
                                const std::string& role) {
  if (player.ratings.empty() || role.empty()) return player.rating_in(mode);
  const auto for_role = player.ratings.find(mode + ':' += role);
  return for_role == player.ratings.end() ? player.rating_in(mode) : for_role->second;
}

/// Roles that the mode lacks may be meant for another of the ticket's modes. A team without roles
/// takes anybody, as their last choice.
role_order listed_roles(const player_request& player, const seating& seats, role_set open) {
  role_order order;
  const auto add = [&](const std::string& role) {
    for (std::size_t index = 0; index < seats.roles.size(); ++index) {
      if (seats.roles[index] != role || (open >> index & 1U) == 0) continue;
      open &= ~(role_set{1} << index);
      order.push_back(static_cast<std::uint8_t>(index));
    }
  };
  for (const std::string& role : player.roles) add(role);
  if (!player.roles.empty()) add("");
  return order;
}

/// The kinds of seat whose teams allow the player.
role_set open_roles(const mode_rules& mode, const seating& seats, const ticket_request& request,
                    std::size_t player) {
  role_set open = (role_set{1} << seats.roles.size()) - 1;
  for (std::size_t index = 0; index < seats.allow_of.size(); ++index) {
    if (find_unallowed(mode.teams[seats.allow_of[index]].allow, request, player)) {
      open &= ~(role_set{1} << index);
    }
  }
  return open;
}

validation_error no_team_allows(const mode_rules& mode, const ticket_request& request,
                                std::size_t player) {
  const team_rules& team = mode.teams.front();
  validation_error wrong = find_unallowed(team.allow, request, player).value();
  wrong.message =
      fmt::format("no team allows the player; for team {}, {}", team.name, wrong.message);
  return wrong;
}

/// Kinds of seat that share a role share its rank.
entrant::player player_of(const player_request& asked, const role_order& order,
                          const seating& seats) {
  entrant::player player{.id = hash_of_player(asked.id)};
  std::uint64_t rank = 0;
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (seats.roles[order[i]] != seats.roles[order[i - 1]]) ++rank;
    player.ranks |= rank << (entrant::player::bits_per_rank * order[i]);
  }
  return player;
}

std::set<std::string_view> names_of(role_set roles, const seating& seats) {
  std::set<std::string_view> names;
  for (std::size_t index = 0; index < seats.roles.size(); ++index) {
    if ((roles >> index & 1U) != 0) names.insert(seats.roles[index]);
  }
  return names;
}

role_set first_choice_of(const role_order& order, const seating& seats) {
  role_set first = order.empty() ? any_role : 0;
  for (const std::uint8_t role : order) {
    if (seats.roles[role] == seats.roles[order.front()]) first |= role_set{1} << role;
  }
  return first;
}

/// The player's roles, grouped by the rating that goes with them, best first.
offer_list offers_of(const player_request& asked, const role_order& order, role_set open,
                     const std::string& mode_name, const mode_rules& mode, const seating& seats) {
  offer_list grouped;
  bool rated = true;
  for (std::size_t i = 0; i < (order.empty() ? seats.roles.size() : order.size()); ++i) {
    const std::size_t role = order.empty() ? i : order[i];
    if ((open >> role & 1U) == 0) continue;
    const std::optional<double> rating = rating_as(asked, mode_name, seats.roles[role]);
    // Who names no roles offers those that they have a rating for.
    if (!rating && must_bring_rating(mode) && order.empty()) continue;
    rated = rated && rating;
    auto* alike = std::ranges::find(grouped, rating.value_or(0), &offer::rating);
    if (alike == grouped.end()) alike = &grouped.emplace_back(offer{rating.value_or(0)});
    alike->roles |= role_set{1} << role;
  }
  for (offer& each : grouped) each.rated = rated;
  return grouped;
}

bool fits_a_team(const seating& seats, std::span<const role_set> roles) {
  for (std::size_t i = 0; i < seats.teams.size(); ++i) {
    if (seats.teams[i].first_alike == i && can_seat(roles, seats.teams[i].seats)) return true;
  }
  return false;
}

/// Picks an offer for each player in every way that fits a team. Those who have not picked yet
/// count with all of their roles, so no branch is a dead end.
struct option_search {
  struct choice {
    offer_list offers;
    role_set first_choice = 0;
  };
  struct way {
    offer_list offers;
    int concessions = 0;
  };

  const seating& seats;
  std::span<const choice> choices;
  std::span<role_set> roles;
  offer_list picked;
  absl::InlinedVector<way, 1> found;  ///< Best first.

  void pick(int concessions) {
    const std::size_t player = picked.size();
    if (player == choices.size()) {
      found.insert(std::ranges::upper_bound(found, concessions, {}, &way::concessions),
                   way{picked, concessions});
      return;
    }
    const role_set all = roles[player];
    for (const offer& option : choices[player].offers) {
      if (found.size() == most_role_options) break;
      roles[player] = option.roles;
      if (option.roles != all && !fits_a_team(seats, roles)) continue;
      picked.push_back(option);
      pick(concessions + ((option.roles & choices[player].first_choice) == 0 ? 1 : 0));
      picked.pop_back();
    }
    roles[player] = all;
  }
};

/// Every rating that a player offers counts, or a second role would be a way round the limit.
double widest_gap_between(std::span<const option_search::choice> players) {
  double lowest = unreachable;
  double highest = -unreachable;
  double gap = 0;
  for (const option_search::choice& player : players) {
    for (const offer& own : player.offers) {
      if (own.rated) gap = std::max({gap, own.rating - lowest, highest - own.rating});
    }
    for (const offer& own : player.offers) {
      if (!own.rated) continue;
      lowest = std::min(lowest, own.rating);
      highest = std::max(highest, own.rating);
    }
  }
  return gap;
}

}  // namespace

void add_players(entrant& ticket, entrant::extras& details,
                 std::span<const entrant::player> players) {
  ticket.player_count = static_cast<std::uint8_t>(players.size());
  if (players.size() == 1) {
    ticket.solo = players.front();
  } else {
    details.party.assign(players.begin(), players.end());
  }
}

void add_role_option(const mode_rules& mode, entrant& ticket, entrant::extras& details,
                     std::span<const offer> offers, int concessions) {
  // Every offer has a role, so a role option without one has not been set.
  const bool is_first = ticket.best_option.roles == 0;
  role_option& added = is_first ? ticket.best_option : details.later_options.emplace_back();
  added = {offers.front(), static_cast<std::uint8_t>(concessions),
           static_cast<std::uint8_t>(details.later_options.size())};
  if (offers.size() == 1) return;

  double total = 0;
  double highest = offers.front().rating;
  for (const offer& player : offers) {
    total += player.rating;
    highest = std::max(highest, player.rating);
    added.roles |= player.roles;
  }
  const auto size = static_cast<double>(offers.size());
  added.rating = (mode.party_rating == party_measure::max ? highest : total / size) +
                 mode.premade_bonus * (size - 1);
  details.party_offers.insert(details.party_offers.end(), offers.begin(), offers.end());
}

std::optional<validation_error> read_role_options(const std::string& mode_name,
                                                  const mode_rules& mode, const seating& seats,
                                                  const ticket_request& request, entrant& into,
                                                  entrant::extras& details) {
  absl::InlinedVector<entrant::player, usual_party> players;
  absl::InlinedVector<option_search::choice, usual_party> choices;
  absl::InlinedVector<role_set, usual_party> roles;
  for (const player_request& asked : request.players) {
    const auto field = [index = players.size()](std::string_view name) {
      return fmt::format("players[{}].{}", index, name);
    };
    const role_set open = open_roles(mode, seats, request, players.size());
    if (open == 0) return no_team_allows(mode, request, players.size());
    const role_order order = listed_roles(asked, seats, open);
    if (order.empty() && !asked.roles.empty()) {
      return validation_error{field("roles"),
                              fmt::format("{} needs one of the roles {}", field("roles"),
                                          fmt::join(names_of(open, seats), ", "))};
    }
    players.push_back(player_of(asked, order, seats));
    choices.push_back(
        {offers_of(asked, order, open, mode_name, mode, seats), first_choice_of(order, seats)});
    const offer_list& own = choices.back().offers;
    if (must_bring_rating(mode) && (own.empty() || !own.front().rated)) {
      return validation_error{field("rating"), field("rating") + " is needed, to match by rating"};
    }
    role_set& all = roles.emplace_back();
    for (const offer& option : own) all |= option.roles;
  }
  add_players(into, details, players);

  // Every role has a seat somewhere, so a solo player fits in each role option.
  if (choices.size() == 1) {
    for (const offer& option : choices.front().offers) {
      add_role_option(mode, into, details, {&option, 1},
                      (option.roles & choices.front().first_choice) == 0 ? 1 : 0);
    }
    return std::nullopt;
  }
  if (!fits_a_team(seats, roles)) {
    return validation_error{
        "players", seats.allow_of.empty()
                       ? "no team has seats for the roles that this party asks for"
                       : "no team allows all of this party's players, and has seats for them"};
  }
  // How far apart they are would tell one member another's rating.
  if (widest_gap_between(choices) > mode.party.max_rating_spread.value_or(unreachable)) {
    return validation_error{
        "players",
        fmt::format("the party's ratings are too far apart: party.max_rating_spread is {:g}",
                    *mode.party.max_rating_spread),
        "party_rating_spread"};
  }
  option_search search{seats, choices, roles};
  search.pick(0);
  for (const auto& [offers, concessions] : search.found) {
    add_role_option(mode, into, details, offers, concessions);
  }
  return std::nullopt;
}

}  // namespace greenroom
