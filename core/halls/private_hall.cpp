#include "core/halls/private_hall.hpp"

#include <algorithm>

#include "core/halls/idols.hpp"
#include "core/matching/tickets/attribute_values.hpp"
#include "core/matching/tickets/mode_attributes.hpp"

namespace greenroom {

std::optional<validation_error> read_for_private_hall(const std::string& mode_name,
                                                      const mode_rules& mode,
                                                      ticket_request& request) {
  if (auto wrong = apply_attributes(mode_name, mode, request)) return wrong;
  for (const auto& [name, lapses] : mode.same) {
    const ticket_values values{request, name};
    if (!lapses && !values.are_all_equal()) {
      return values.refuse(0, "differs within the party, and must be the same for all");
    }
  }
  return find_unallowed(mode.allow, request);
}

std::variant<std::vector<hall_member>, refusal> seats_for(const ticket_request& request,
                                                          const hall_record& hall,
                                                          const mode_rules& mode) {
  std::vector<const hall_member*> others;
  for (const hall_member& member : hall.members) {
    if (std::ranges::count(request.players, member.id, &player_request::id) == 0) {
      others.push_back(&member);
    }
  }
  if (others.size() + request.players.size() > mode.hall.size) return refusal::hall_full;

  for (const auto& [name, value] : same_attributes(request, mode)) {
    const auto agreed = hall.room->attributes.find(name);
    const bool may_differ =
        std::ranges::find(mode.same, name, &named_rule::attribute)->lapses.has_value();
    if (!may_differ && agreed != hall.room->attributes.end() && agreed->second != value) {
      return refusal::attribute_differs;
    }
  }

  std::vector<idol_wish> wishes;
  for (const hall_member* member : others) {
    for (const player_request& player : request.players) {
      if (std::ranges::count(player.blocks, member->id) > 0 ||
          std::ranges::count(member->blocks, player.id) > 0) {
        return refusal::blocked;
      }
    }
    if (!member->idol.empty()) wishes.push_back({.idols = {&member->idol, 1}});
  }
  const std::size_t held = wishes.size();
  for (const player_request& player : request.players) {
    wishes.push_back({.idols = player.idols, .may_yield = true, .ticket = ticket_serial{1}});
  }
  const std::optional<idol_deal> deal = deal_idols(wishes);
  if (!deal) return refusal::idol_taken;

  std::vector<hall_member> party;
  party.reserve(request.players.size());
  for (const player_request& player : request.players) {
    party.push_back({.id = player.id,
                     .idol = std::string{(*deal)[held + party.size()]},
                     .blocks = player.blocks});
  }
  return party;
}

attribute_map same_attributes(const ticket_request& request, const mode_rules& mode) {
  attribute_map given;
  for (const named_rule& rule : mode.same) {
    if (const attribute* value = find_attribute(request, 0, rule.attribute))
      given[rule.attribute] = *value;
  }
  return given;
}

lineup round_lineup(const hall_record& hall,
                    std::span<const std::pair<ticket_serial, ticket_request>> present,
                    const queue_name& place, const mode_rules& mode) {
  team_lineup team{.name = mode.teams.front().name};
  for (const auto& [serial, request] : present) {
    for (std::uint16_t index = 0; const player_request& player : request.players) {
      const auto ping = player.latency.find(place.region);
      team.seats.push_back(
          {.ticket = serial,
           .player = index++,
           .rating = player.rating_in(place.mode),
           .idol = hall.find(player.id)->idol,
           .latency = ping != player.latency.end() ? std::optional{ping->second} : std::nullopt});
    }
  }
  if (mode.bots && team.seats.size() >= mode.bots->min_humans) {
    team.bots = static_cast<std::uint16_t>(mode.hall.size - team.seats.size());
  }
  return {place.region, hall.room->attributes, {std::move(team)}};
}

}  // namespace greenroom
