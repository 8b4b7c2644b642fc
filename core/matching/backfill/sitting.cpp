#include "core/matching/backfill/sitting.hpp"

#include <algorithm>

#include "core/matching/tickets/role_options.hpp"

namespace greenroom {
namespace {

/// A shorter list does not say whose its values are, so it stays whole.
void drop_values_of_leavers(const mode_rules& mode, ticket_request& request,
                            std::span<const seat> seats) {
  for (auto& [name, value] : request.attributes) {
    auto* list = std::get_if<std::vector<scalar>>(&value);
    const bool is_by_player = std::ranges::count(mode.distinct, name) > 0 ||
                              std::ranges::count(mode.counts, name, &count_rule::attribute) > 0;
    if (!is_by_player || list == nullptr || list->size() != request.players.size()) continue;
    std::vector<scalar> kept;
    kept.reserve(seats.size());
    for (const seat& taken : seats) kept.push_back(list->at(taken.player));
    *list = std::move(kept);
  }
}

}  // namespace

std::optional<entrant> sitting_ticket(const mode_rules& mode, const seating& roles,
                                      const ticket_waiting& ticket, std::span<const seat> seats) {
  ticket_request request = ticket.body.unpack();
  entrant sitting{
      .serial = ticket.serial, .since = ticket.since, .expires = never, .fill = request.fill};
  entrant::extras details;
  std::vector<entrant::player> players;
  std::vector<offer> offers;
  for (const seat& taken : seats) {
    const auto role = std::ranges::find(roles.roles, taken.role);
    if (role == roles.roles.end() || (mode.window && !taken.rating)) return std::nullopt;
    const player_request& player = request.players.at(taken.player);
    players.push_back({.id = hash_of_player(player.id)});
    offers.push_back({taken.rating.value_or(0), role_set{1} << (role - roles.roles.begin()),
                      taken.rating.has_value()});
    std::ranges::transform(player.blocks, std::back_inserter(details.blocks), hash_of_player);
  }
  add_players(sitting, details, players);
  add_role_option(mode, sitting, details, offers);

  std::ranges::sort(details.blocks);
  details.met = ticket.met;
  if (seats.size() < request.players.size()) drop_values_of_leavers(mode, request, seats);
  details.attributes = std::move(request.attributes);
  sitting.keep(std::move(details));
  return sitting;
}

entrant terms_of(const mode_rules& mode, const attribute_map& agreed) {
  entrant::extras details{.attributes = agreed};
  std::erase_if(details.attributes, [&](const auto& named) {
    return std::ranges::count(mode.same, named.first) == 0 &&
           std::ranges::count(mode.overlap, named.first) == 0;
  });
  entrant terms;
  terms.keep(std::move(details));
  return terms;
}

}  // namespace greenroom
