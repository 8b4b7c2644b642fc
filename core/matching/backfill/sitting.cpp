#include "core/matching/backfill/sitting.hpp"

#include <algorithm>

#include "core/matching/tickets/mode_attributes.hpp"
#include "core/matching/tickets/role_options.hpp"

namespace greenroom {
namespace {

/// A shorter list does not say whose its values are, so it stays whole.
void drop_values_of_leavers(const mode_rules& mode, ticket_request& request,
                            std::span<const seat> seats) {
  for (auto& [name, value] : request.attributes) {
    auto* list = std::get_if<std::vector<scalar>>(&value);
    const bool is_by_player = std::ranges::count(mode.distinct, name, &named_rule::attribute) > 0 ||
                              std::ranges::count(mode.counts, name, &count_rule::attribute) > 0;
    if (!is_by_player || list == nullptr || list->size() != request.players.size()) continue;
    std::vector<scalar> kept;
    kept.reserve(seats.size());
    for (const seat& taken : seats) kept.push_back(list->at(taken.player));
    *list = std::move(kept);
  }
}

/// The team's kind of seat for that role, or none.
role_set kind_in_team(const seating& roles, std::size_t team, const std::string& role) {
  for (std::size_t kind = 0; kind < roles.roles.size(); ++kind) {
    const bool may_be_it = roles.allow_of.empty() || roles.teams[team].seats[kind] > 0;
    if (may_be_it && roles.roles[kind] == role) return role_set{1} << kind;
  }
  return 0;
}

}  // namespace

std::optional<entrant> sitting_ticket(const mode_rules& mode, const seating& roles,
                                      std::size_t team, const ticket_waiting& ticket,
                                      std::span<const seat> seats) {
  ticket_request request = ticket.body.unpack();
  // The seats have the ratings, and the rules may have changed since the ticket was taken.
  apply_attributes({}, mode, request);
  std::vector<player_request> staying;
  entrant sitting{
      .serial = ticket.serial, .since = ticket.since, .expires = never, .fill = request.fill};
  entrant::extras details;
  std::vector<entrant::player> players;
  std::vector<offer> offers;
  for (const seat& taken : seats) {
    const role_set role = kind_in_team(roles, team, taken.role);
    if (role == 0 || (mode.window && !taken.rating)) return std::nullopt;
    const player_request& player = request.players.at(taken.player);
    players.push_back({.id = hash_of_player(player.id)});
    offers.push_back({taken.rating.value_or(0), role, taken.rating.has_value()});
    std::ranges::transform(player.blocks, std::back_inserter(details.blocks), hash_of_player);
    staying.push_back({.attributes = player.attributes});
  }
  add_players(sitting, details, players);
  add_role_option(mode, sitting, details, offers);

  std::ranges::sort(details.blocks);
  details.met = ticket.met;
  if (seats.size() < request.players.size()) drop_values_of_leavers(mode, request, seats);
  request.players = std::move(staying);
  move_attributes(request, details);
  sitting.keep(std::move(details));
  return sitting;
}

entrant agreement_of(const mode_rules& mode, const attribute_map& agreed) {
  entrant::extras details{.attributes = agreed};
  std::erase_if(details.attributes, [&](const auto& named) {
    return std::ranges::count(mode.same, named.first, &named_rule::attribute) == 0 &&
           std::ranges::count(mode.overlap, named.first, &shared_values_rule::attribute) == 0;
  });
  entrant agreement;
  agreement.keep(std::move(details));
  return agreement;
}

}  // namespace greenroom
